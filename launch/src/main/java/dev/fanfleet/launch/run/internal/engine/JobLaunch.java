package dev.fanfleet.launch.run.internal.engine;

import dev.fanfleet.core.DatasetSupply;
import dev.fanfleet.core.Mount;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.internal.job.LogPattern;
import dev.fanfleet.launch.run.Run;
import java.util.HashSet;
import java.util.Set;

/** The launch that a run submits: the user's own, with the datasets' mounts and a log for each job. */
final class JobLaunch {
    private JobLaunch() {}

    static Launch first(Run run) {
        Launch launch = run.launch();
        Launch.Builder job = launch.toBuilder();
        if (launch.name().equals("job")) {
            job.name(run.name());
        }
        Set<String> paths = new HashSet<>();
        for (DatasetSupply dataset : run.datasets()) {
            Mount mount = dataset.mount();
            Require.that(paths.add(mount.path()), "datasets", mount, "must each have a path of their own");
            if (!launch.mounts().contains(mount)) {
                job.addMounts(mount);
            }
        }
        return job.build();
    }

    /** A job empties its logs, so a later one gets its id into their names. */
    static Launch later(Run run) {
        Launch launch = first(run);
        Launch.Builder job = launch.toBuilder();
        launch.outputFile().map(JobLaunch::withJobId).ifPresent(job::outputFile);
        launch.errorFile().map(JobLaunch::withJobId).ifPresent(job::errorFile);
        return job.build();
    }

    private static String withJobId(String pattern) {
        boolean keep = new LogPattern(pattern).hasJobId() || pattern.startsWith("/dev/");
        return keep ? pattern : pattern.replaceFirst("(\\.\\w+)?$", "-%j$1");
    }
}
