package dev.fanfleet.testkit;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.testkit.internal.slurm.JobModel;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A job of a {@link FakeSlurm}, or one element of an array. The methods that act for its tasks throw
 * {@link FanfleetException} unless those are running. Thread-safe.
 */
public final class FakeSlurmJob {
    private final FakeSlurm slurm;
    private final JobModel job;

    FakeSlurmJob(FakeSlurm slurm, JobModel job) {
        this.slurm = slurm;
        this.job = job;
    }

    /** Such as {@code 1} for the first job, or {@code 2_7} for an element of the second. */
    public String id() {
        return job.id();
    }

    /** The job's name. */
    public String name() {
        return job.request().name();
    }

    /** The batch script, which is never run. */
    public String script() {
        return job.request().script();
    }

    /** The working directory, where a test can put the files that the tasks would write. */
    public Path directory() {
        return job.request().directory();
    }

    /** Slurm's name for the state, such as {@code PENDING} or {@code COMPLETED}. */
    public String state() {
        return slurm.read(job::state);
    }

    /** The nodes that it has or last had. Empty while it is pending. */
    public List<String> hosts() {
        return slurm.read(job::hosts);
    }

    /** Appends lines to its output. */
    public FakeSlurmJob print(String... lines) {
        slurm.change(() -> job.print(text(lines)));
        return this;
    }

    /** Has all its tasks exit with 0. */
    public void succeed() {
        slurm.change(job::succeed);
    }

    /** Has its first task print these lines as errors, and exit with this code, from 1 to 255. */
    public void fail(int exitCode, String... lastLines) {
        Require.between("exitCode", exitCode, 1, 255);
        slurm.change(() -> job.fail(exitCode, text(lastLines)));
    }

    /** Ends it as its time limit would. */
    public void timeOut() {
        slurm.change(job::timeOut);
    }

    /** Puts it back into the queue under the same id, as a pre-emption may. */
    public void requeue() {
        slurm.change(job::requeue);
    }

    private static String text(String... lines) {
        return Stream.of(lines).map(line -> line + "\n").collect(Collectors.joining());
    }

    /** The id and the state. */
    @Override
    public String toString() {
        return "Job " + id() + " " + state();
    }
}
