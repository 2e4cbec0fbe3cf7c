package dev.fanfleet.testkit.internal.slurm;

import dev.fanfleet.core.FanfleetException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** A job, or one element of an array. Its cluster's lock guards it. */
public final class JobModel {
    final JobRequest request;
    final String number;
    final String id;
    private final JobFiles files;

    String state = "PENDING";
    String reason = "None";
    List<String> hosts = List.of();
    boolean held;
    int exitCode;
    Optional<Instant> startTime = Optional.empty();
    Optional<Instant> endTime = Optional.empty();
    private int restarts;
    private boolean tasksStarted;

    JobModel(JobRequest request, String number, String id) {
        this.request = request;
        this.number = number;
        this.id = id;
        this.files = new JobFiles(request, id);
        this.held = request.option("--hold").isPresent();
    }

    public String id() {
        return id;
    }

    public JobRequest request() {
        return request;
    }

    public String state() {
        return state;
    }

    public List<String> hosts() {
        return hosts;
    }

    boolean isPending() {
        return state.equals("PENDING");
    }

    boolean isRunning() {
        return state.equals("RUNNING");
    }

    boolean hasEnded() {
        return endTime.isPresent();
    }

    /** Whether this is the job with that id, or an element of it. */
    boolean isPartOf(String jobId) {
        return id.equals(jobId) || number.equals(jobId);
    }

    void start(List<String> nodes) {
        state = "RUNNING";
        reason = "None";
        hosts = nodes;
        startTime = Optional.of(Instant.now());
        files.start(restarts);
        if (request.waitsForGoAhead()) {
            files.reportHosts(restarts, hosts);
        }
    }

    /** True once for each start of the job, when its tasks would start. */
    boolean startTasks() {
        boolean due = isRunning() && !tasksStarted && (!request.waitsForGoAhead() || files.hasGoAhead(restarts));
        tasksStarted |= due;
        return due;
    }

    public void print(String text) {
        requireTasks();
        files.print(text);
    }

    public void succeed() {
        requireTasks();
        files.writeExit(0, "", "");
        end("COMPLETED", "None");
    }

    public void fail(int code, String lastLines) {
        requireTasks();
        String why = "task 0 on " + hosts.get(0) + " exited with code " + code;
        files.printError(lastLines + "fanfleet: " + why + "\n");
        files.writeExit(code, why, lastLines);
        exitCode = code;
        end("FAILED", "NonZeroExitCode");
    }

    public void timeOut() {
        requireTasks();
        files.writeStopped("TimeLimit");
        end("TIMEOUT", "TimeLimit");
    }

    public void requeue() {
        requireTasks();
        restarts++;
        tasksStarted = false;
        state = "PENDING";
        hosts = List.of();
        startTime = Optional.empty();
    }

    void cancel(String why) {
        if (isRunning()) {
            files.writeStopped("None");
        }
        if (!hasEnded()) {
            end("CANCELLED", why);
        }
    }

    void loseNode(String node) {
        files.printError("srun: error: Node failure on " + node + "\n");
        end("NODE_FAIL", "NodeDown");
    }

    private void end(String finalState, String why) {
        state = finalState;
        reason = why;
        endTime = Optional.of(Instant.now());
    }

    private void requireTasks() {
        if (!isRunning() || !tasksStarted) {
            throw new FanfleetException("The tasks of job " + id + " are not running: it is "
                    + (isRunning() ? "waiting for its runner's go-ahead" : state)
                    + ". Act on it from onStart, or once it has started.");
        }
    }
}
