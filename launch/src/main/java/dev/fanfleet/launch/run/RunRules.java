package dev.fanfleet.launch.run;

import dev.fanfleet.core.internal.files.Exclusions;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.SlurmOptions;
import dev.fanfleet.launch.internal.task.RankLayout;
import dev.fanfleet.launch.run.internal.jobs.RunJobs;

/** What {@link Run.Builder#build()} refuses. */
final class RunRules {
    private RunRules() {}

    static void check(Run run) {
        Require.that(
                run.name().matches("\\w[\\w.-]{0,99}"),
                "name",
                run.name(),
                "must have 1 to 100 letters, digits, dots, dashes and underscores, and not start with a dot or dash");
        Require.between("retries", run.retries(), 0, 1_000);
        Require.between("clusterRetries", run.clusterRetries(), 0, 1_000);
        Require.that(!run.retryPause().isNegative(), "retryPause", run.retryPause(), "must not be negative");
        run.silenceLimit().ifPresent(limit -> Require.positive("silenceLimit", limit));
        run.downloads().keySet().forEach(source -> Require.name("the source of a download", source));
        Exclusions unused = new Exclusions(run.uploadExclusions()); // refuses a malformed pattern
        check(run.launch());
        Require.that(
                run.datasets().isEmpty() || !RankLayout.followsGpus(run.launch()),
                "launch",
                run.launch(),
                "must set nodes and not only totalGpus, since datasets are prepared for a number of nodes");
    }

    private static void check(Launch launch) {
        SlurmOptions slurm = launch.slurm();
        Require.that(
                launch.workingDirectory().isPresent(),
                "launch",
                launch,
                "must have a workingDirectory, in which the run's record is kept");
        Require.that(slurm.array().isEmpty(), "launch", launch, "must not be an array: make a run for each element");
        Require.that(
                slurm.dependencies().isEmpty(),
                "dependencies",
                slurm.dependencies(),
                "must be empty, since Slurm may have forgotten them by the time of a retry: await those jobs first");
        Require.that(
                !launch.environment().containsKey(RunJobs.ATTEMPT_VARIABLE),
                "environment",
                RunJobs.ATTEMPT_VARIABLE,
                "must be left to the runner");
    }
}
