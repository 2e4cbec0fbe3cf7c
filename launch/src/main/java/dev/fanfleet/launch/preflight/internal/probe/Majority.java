package dev.fanfleet.launch.preflight.internal.probe;

import dev.fanfleet.launch.preflight.Verdict;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The value that more hosts have than any other. In a tie there is none, as nothing tells which side is right. */
public final class Majority<T> {
    private final Optional<T> value;

    public Majority(Collection<T> values) {
        Map<T, Long> counts = values.stream().collect(Collectors.groupingBy(each -> each, Collectors.counting()));
        long most = counts.values().stream().mapToLong(count -> count).max().orElse(0);
        List<T> leaders = counts.entrySet().stream()
                .filter(entry -> entry.getValue() == most)
                .map(Map.Entry::getKey)
                .toList();
        this.value = leaders.size() == 1 ? Optional.of(leaders.get(0)) : Optional.empty();
    }

    public Optional<T> value() {
        return value;
    }

    public Verdict judge(T found) {
        return value.map(common -> common.equals(found)
                        ? Verdict.pass(String.valueOf(found))
                        : Verdict.fail(found + ", but most hosts have " + common))
                .orElseGet(() -> Verdict.fail(found + ", and the hosts are split"));
    }
}
