package dev.fanfleet.launch.preflight.internal.directory;

import dev.fanfleet.core.Mount;
import dev.fanfleet.core.internal.text.ShellWords;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.internal.probe.Facts;
import dev.fanfleet.launch.preflight.internal.probe.Script;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** A dataset is where its {@link Mount} says, by the rule that the type itself gives. */
public final class MountChecks {
    private MountChecks() {}

    public static Check present(Mount mount) {
        return check(mount, "present", facts -> Verdict.pass("present"));
    }

    public static Check presentAndReadOnly(Mount mount) {
        return check(
                mount,
                "present and read-only",
                facts -> facts.find("options")
                        .map(options -> List.of(options.split(",", -1)).contains("ro")
                                ? Verdict.pass("present and read-only")
                                : Verdict.fail("mounted read-write")
                                        .withAdvice(
                                                "Mount it read-only; where it has a file system to itself: mount -o remount,ro "
                                                        + ShellWords.quote(mount.path())))
                        .orElseGet(() -> Verdict.couldNotCheck("findmnt did not tell how it is mounted")));
    }

    private static Check check(Mount mount, String wanted, Function<Facts, Verdict> whenPresent) {
        List<String> arguments = Stream.of(Optional.of(mount.path()), mount.markerFile(), mount.markerLine())
                .flatMap(Optional::stream)
                .toList();
        return Script.check(
                "dataset " + mount.dataset(),
                wanted + " at " + mount.path(),
                Directory.SCRIPT.call("dataset", arguments),
                facts -> absence(facts)
                        .map(found -> Verdict.fail(found)
                                .withAdvice("Mount the dataset; for a share, apply its plan again with this host."))
                        .orElseGet(() -> whenPresent.apply(facts)));
    }

    private static Optional<String> absence(Facts facts) {
        if (facts.has("absent")) {
            return facts.find("absent");
        }
        if (!facts.has("entry")) {
            return Optional.of("an empty directory");
        }
        return facts.has("unmarked") ? Optional.of("other data, without the dataset's marker") : Optional.empty();
    }
}
