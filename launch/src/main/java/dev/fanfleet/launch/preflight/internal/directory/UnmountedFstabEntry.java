package dev.fanfleet.launch.preflight.internal.directory;

import dev.fanfleet.core.internal.text.ShellWords;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.internal.probe.ProbeFields;
import java.util.Optional;

/** A file system that {@code /etc/fstab} names at or above a directory, and that is not mounted. */
final class UnmountedFstabEntry {
    private UnmountedFstabEntry() {}

    /** The failure, if such a file system explains what was found. */
    static Optional<Verdict> explain(String found, ProbeFields fields) {
        return fields.find("unmounted").map(ShellWords::quote).map(point -> {
            Verdict verdict = Verdict.fail(found + "; " + point + " is in /etc/fstab but not mounted");
            return fields.has("covered")
                    ? verdict.withAdvice("Move away the files that a mount would hide, and run: mount " + point)
                    : verdict.withRemedy("mkdir -p " + point, "mountpoint -q " + point + " || mount " + point);
        });
    }
}
