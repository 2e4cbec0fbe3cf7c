package dev.fanfleet.launch.preflight.internal.probe;

import dev.fanfleet.launch.preflight.Verdict;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The value that more hosts have than any other. In a tie there is none, since either side could be right. */
public record Majority<T>(Optional<T> value) {
    public static <T> Majority<T> of(Collection<T> values) {
        Map<T, Long> counts = values.stream().collect(Collectors.groupingBy(each -> each, Collectors.counting()));
        long most = counts.values().stream().mapToLong(count -> count).max().orElse(0);
        counts.values().removeIf(count -> count < most);
        return new Majority<>(counts.size() == 1 ? counts.keySet().stream().findAny() : Optional.empty());
    }

    public boolean agreesWith(T found) {
        return value.equals(Optional.of(found));
    }

    public Verdict judge(T found) {
        String others = value.map(common -> ", but most hosts have " + common).orElse(", and the hosts are split");
        return agreesWith(found) ? Verdict.pass(String.valueOf(found)) : Verdict.fail(found + others);
    }
}
