package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.launch.Slurm;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Lets the runner, which is in another package, use a {@link Slurm}'s shell and limits without a public method for it. */
public final class SlurmAccess {
    private static volatile @Nullable Function<Slurm, SlurmJobPoller> accessor;

    private SlurmAccess() {}

    /** Called once, as {@link Slurm} is initialised. */
    public static void provide(Function<Slurm, SlurmJobPoller> poller) {
        accessor = poller;
    }

    public static SlurmJobPoller poller(Slurm slurm) {
        return Objects.requireNonNull(accessor).apply(slurm);
    }
}
