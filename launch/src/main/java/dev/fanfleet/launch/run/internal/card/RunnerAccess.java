package dev.fanfleet.launch.run.internal.card;

import dev.fanfleet.launch.run.Run;
import dev.fanfleet.launch.run.Runner;
import dev.fanfleet.launch.run.internal.state.ShellRunStore;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Lets a watcher, which is in another package, read a run's files without a public method for it. */
public final class RunnerAccess {
    private static volatile @Nullable BiFunction<Runner, Run, ShellRunStore> accessor;

    private RunnerAccess() {}

    /** Called once, as {@link Runner} is initialised. */
    public static void provide(BiFunction<Runner, Run, ShellRunStore> store) {
        accessor = store;
    }

    public static ShellRunStore store(Runner runner, Run run) {
        return Objects.requireNonNull(accessor).apply(runner, run);
    }
}
