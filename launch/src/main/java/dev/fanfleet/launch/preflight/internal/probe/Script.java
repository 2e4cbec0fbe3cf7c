package dev.fanfleet.launch.preflight.internal.probe;

import dev.fanfleet.core.internal.text.Resources;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Probe;
import dev.fanfleet.launch.preflight.Verdict;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** A resource file of shell functions, each of which is a probe. All may use those of {@code common.sh}. */
public final class Script {
    private static final String COMMON = Resources.text(Script.class, "common.sh");

    private final String text;

    public Script(Class<?> neighbour, String name) {
        this.text = COMMON + Resources.text(neighbour, name) + "\"$@\"\n";
    }

    public static Check check(String name, String wanted, Probe probe, Function<Facts, Verdict> judge) {
        return Check.onEachHost(name, wanted, probe, output -> judge.apply(new Facts(output)));
    }

    public Probe call(String function, String... arguments) {
        return call(function, List.of(arguments));
    }

    public Probe call(String function, List<String> arguments) {
        return Probe.of(
                text, Stream.concat(Stream.of(function), arguments.stream()).toArray(String[]::new));
    }
}
