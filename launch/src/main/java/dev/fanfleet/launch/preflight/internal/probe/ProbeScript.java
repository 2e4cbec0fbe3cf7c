package dev.fanfleet.launch.preflight.internal.probe;

import dev.fanfleet.core.internal.text.Resources;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Probe;
import dev.fanfleet.launch.preflight.Verdict;
import java.util.Collection;
import java.util.function.Function;
import java.util.stream.Stream;

/** A resource file of shell functions, each of which is a probe. All may use those of {@code common.sh}. */
public final class ProbeScript {
    private static final String COMMON = Resources.text(ProbeScript.class, "common.sh");

    private final String text;

    public ProbeScript(Class<?> neighbour, String name) {
        this.text = COMMON + Resources.text(neighbour, name) + "\"$@\"\n";
    }

    public static Check check(String name, String wanted, Probe probe, Function<ProbeFields, Verdict> judge) {
        return Check.onEachHost(name, wanted, probe, output -> judge.apply(new ProbeFields(output)));
    }

    /** Calls a function of the script. A collection among the arguments gives one argument for each of its items. */
    public Probe call(String function, Object... arguments) {
        Stream<?> words = Stream.concat(Stream.of(function), Stream.of(arguments))
                .flatMap(word -> word instanceof Collection<?> items ? items.stream() : Stream.of(word));
        return Probe.of(text, words.map(String::valueOf).toArray(String[]::new));
    }
}
