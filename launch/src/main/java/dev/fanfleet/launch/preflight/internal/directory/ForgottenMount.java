package dev.fanfleet.launch.preflight.internal.directory;

import dev.fanfleet.core.internal.text.ShellWords;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.internal.probe.Facts;
import java.util.Optional;

/** A file system that {@code /etc/fstab} names at or above a directory, and that is not mounted. */
final class ForgottenMount {
    private ForgottenMount() {}

    /** The failure, if such a file system explains what was found. */
    static Optional<Verdict> behind(String found, Facts facts) {
        return facts.find("unmounted").map(ShellWords::quote).map(point -> {
            Verdict verdict = Verdict.fail(found + "; " + point + " is in /etc/fstab but not mounted");
            return facts.has("covered")
                    ? verdict.withAdvice("Move away the files that a mount would hide, and run: mount " + point)
                    : verdict.withRemedy("mkdir -p " + point, "mountpoint -q " + point + " || mount " + point);
        });
    }
}
