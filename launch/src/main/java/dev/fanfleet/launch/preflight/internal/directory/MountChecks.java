package dev.fanfleet.launch.preflight.internal.directory;

import dev.fanfleet.core.Mount;
import dev.fanfleet.core.internal.text.ShellWords;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Probe;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.internal.probe.ProbeFields;
import dev.fanfleet.launch.preflight.internal.probe.ProbeScript;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Checks that a dataset is present, as {@link Mount} defines it. */
public final class MountChecks {
    private MountChecks() {}

    public static Check present(Mount mount) {
        return check(mount, "present", fields -> Verdict.pass("present"));
    }

    public static Check presentAndReadOnly(Mount mount) {
        return check(mount, "present and read-only", fields -> {
            if (!fields.has("options")) {
                return Verdict.couldNotCheck("findmnt did not report the mount options");
            }
            String remount = "mount -o remount,ro " + ShellWords.quote(mount.path());
            return List.of(fields.get("options").split(",", -1)).contains("ro")
                    ? Verdict.pass("present and read-only")
                    : Verdict.fail("mounted read-write")
                            .withAdvice("Mount it read-only. If it is a file system of its own, run: " + remount);
        });
    }

    public static Probe probe(Mount mount) {
        List<String> marker = Stream.concat(mount.markerFile().stream(), mount.markerLine().stream())
                .toList();
        return DirectoryChecks.SCRIPT.call("dataset", mount.path(), marker);
    }

    /** The failure, if the output of {@link #probe} shows that the dataset is not there. */
    public static Optional<Verdict> failure(ProbeFields fields) {
        return absence(fields)
                .map(found -> Verdict.fail(found)
                        .withAdvice("Mount the dataset; for a share, apply its plan again with this host."));
    }

    private static Check check(Mount mount, String wanted, Function<ProbeFields, Verdict> whenPresent) {
        return ProbeScript.check(
                "dataset " + mount.dataset(),
                wanted + " at " + mount.path(),
                probe(mount),
                fields -> failure(fields).orElseGet(() -> whenPresent.apply(fields)));
    }

    private static Optional<String> absence(ProbeFields fields) {
        if (fields.has("absent")) {
            return fields.find("absent");
        }
        if (!fields.has("entry")) {
            return Optional.of("an empty directory");
        }
        return fields.has("unmarked") ? Optional.of("other data, without the dataset's marker") : Optional.empty();
    }
}
