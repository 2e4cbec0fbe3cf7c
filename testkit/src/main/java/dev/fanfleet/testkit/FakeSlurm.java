package dev.fanfleet.testkit;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.testkit.internal.slurm.Call;
import dev.fanfleet.testkit.internal.slurm.ClusterModel;
import dev.fanfleet.testkit.internal.slurm.CommandServer;
import dev.fanfleet.testkit.internal.slurm.JobModel;
import dev.fanfleet.testkit.internal.slurm.SlurmCommands;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The login node of a made-up Slurm cluster, for {@code Slurm.on(..)} and a runner on that. Slurm's commands are answered
 * from a queue in memory. <b>All other commands really run on this machine</b>, starting in a temporary {@link #home()}.
 *
 * <p>No job's script is run. A job takes whole nodes, starts as soon as enough are free, and runs until the test ends it.
 * Its logs and records are real files. Needs bash and GNU's tools. Thread-safe.
 */
public final class FakeSlurm implements Shell {
    private static final int MOST_NODES = 100_000;

    private final Path directory;
    private final ClusterModel cluster;
    private final CommandServer server;
    private final List<String> calls = new ArrayList<>();

    /** The threads that are in the callback, which may end a job and so let the next one start. */
    private final Set<Thread> inCallback = ConcurrentHashMap.newKeySet();

    private volatile Consumer<FakeSlurmJob> onStart = job -> {};
    private final AtomicBoolean closed = new AtomicBoolean();

    private FakeSlurm(int nodes, Path directory) throws IOException {
        this.directory = directory;
        this.cluster = new ClusterModel(nodes);
        Files.createDirectory(home());
        this.server = CommandServer.start(Files.createDirectory(programs()), SlurmCommands.PROGRAMS, this::answer);
    }

    /** Starts a cluster of the nodes {@code node1}, {@code node2} and so on. Close it when the test ends. */
    public static FakeSlurm start(int nodeCount) {
        Require.between("nodeCount", nodeCount, 1, MOST_NODES);
        try {
            return new FakeSlurm(
                    nodeCount, Files.createTempDirectory("fanfleet-slurm").toRealPath());
        } catch (IOException e) {
            throw new FanfleetException("Cannot start the fake Slurm: " + e.getMessage(), e);
        }
    }

    /** Where commands start, and what {@code ~} means to them. It is deleted on {@link #close()}. */
    public Path home() {
        return directory.resolve("home");
    }

    /**
     * Sets what happens whenever a job's tasks start: again after a requeue and, in a run, only after the go-ahead. It is
     * called on the thread whose command or call let them start, and what it throws reaches that caller.
     */
    public FakeSlurm onStart(Consumer<FakeSlurmJob> callback) {
        this.onStart = Objects.requireNonNull(callback, "callback");
        return this;
    }

    /** All the jobs so far, oldest first. Each element of an array is one. */
    public List<FakeSlurmJob> jobs() {
        return read(cluster::submitted).stream()
                .map(job -> new FakeSlurmJob(this, job))
                .toList();
    }

    /**
     * The job or array element with this id.
     *
     * @throws InvalidValueException if there is none
     */
    public FakeSlurmJob job(String id) {
        return jobs().stream()
                .filter(job -> job.id().equals(id))
                .findFirst()
                .orElseThrow(
                        () -> Require.refusal("id", id, "must be that of a submitted job or of an array's element"));
    }

    /** Takes a node down for good. A job that runs there ends as {@code NODE_FAIL}. */
    public void failNode(String node) {
        change(() -> cluster.failNode(node));
    }

    /** Drops the ended jobs from the queue, as Slurm does after some minutes. There is no accounting. */
    public void forgetEndedJobs() {
        change(cluster::forgetEndedJobs);
    }

    /** The Slurm commands so far, oldest first, each as its words joined by spaces. */
    public List<String> calls() {
        return read(() -> List.copyOf(calls));
    }

    @Override
    public CommandResult run(Command command) {
        if (closed.get()) {
            throw new FanfleetException("This fake Slurm is closed.");
        }
        String path = command.environment().getOrDefault("PATH", System.getenv().getOrDefault("PATH", "/usr/bin:/bin"));
        CommandResult result = Shell.local()
                .run(command.toBuilder()
                        .workingDirectory(
                                home().resolve(command.workingDirectory().orElse(""))
                                        .toString())
                        .putEnvironment("HOME", home().toString())
                        .putEnvironment("PATH", programs() + ":" + path)
                        .build());
        startTasks();
        return result;
    }

    @Override
    public String name() {
        return "fake-slurm";
    }

    /** Stops answering, and deletes the home directory. May be called twice. */
    @Override
    public void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        try (server;
                Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new FanfleetException("Cannot delete " + directory + ": " + e.getMessage(), e);
        }
    }

    /** The name. */
    @Override
    public String toString() {
        return name();
    }

    <T> T read(Supplier<T> query) {
        synchronized (cluster) {
            return query.get();
        }
    }

    void change(Runnable change) {
        synchronized (cluster) {
            change.run();
        }
        startTasks();
    }

    private CommandResult answer(Call call) {
        synchronized (cluster) {
            calls.add((call.program() + " " + String.join(" ", call.arguments())).strip());
            return new SlurmCommands(cluster).answer(call);
        }
    }

    /** The callback may run commands, so it is called without the lock. */
    private void startTasks() {
        if (!inCallback.add(Thread.currentThread())) {
            return;
        }
        try {
            for (Optional<JobModel> job = read(cluster::startTasks); job.isPresent(); job = read(cluster::startTasks)) {
                onStart.accept(new FakeSlurmJob(this, job.get()));
            }
        } finally {
            inCallback.remove(Thread.currentThread());
        }
    }

    private Path programs() {
        return directory.resolve("bin");
    }
}
