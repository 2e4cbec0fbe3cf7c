package dev.fanfleet.launch.internal.job;

import dev.fanfleet.launch.Job;

/** A job of a built-in launcher, whose logs are files. */
public interface JobWithLogs extends Job {
    /** The total size of the job's output, error and rank logs, from one shell command. 0 if there are none yet. */
    long logBytes();

    /**
     * The absolute path of the main log. For an array it is that of the first element. A local job's default log is
     * deleted when the job ends.
     */
    String logFile();
}
