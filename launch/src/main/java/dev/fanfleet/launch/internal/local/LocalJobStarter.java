package dev.fanfleet.launch.internal.local;

import dev.fanfleet.accelerators.Selection;
import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.text.Resources;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.launch.Container;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.internal.job.JobEvents;
import dev.fanfleet.launch.internal.job.LogPattern;
import dev.fanfleet.launch.internal.task.RankLayout;
import dev.fanfleet.launch.internal.task.TaskSpec;
import dev.fanfleet.launch.internal.task.WorkingDirectory;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A local job until it starts. Prepares its files, and starts its supervisor. */
public final class LocalJobStarter {
    private static final String SUPERVISE = Resources.text(LocalJobStarter.class, "supervise.sh");

    /** If this JVM runs inside another job, frameworks would read that job's ranks from these variables. */
    private static final Pattern PARENT_JOB = Pattern.compile(
            "SLURM_(?!CONF).*|SLURMD_.*|PMIX_(?!MCA_).*|PMI_.*|OMPI_COMM_.*|TORCHELASTIC_.*|GROUP_RANK|ff_.*"
                    + "|FANFLEET_ATTEMPT");

    final String id = "local-" + UUID.randomUUID().toString().substring(24);
    final Launch launch;
    final JobEvents events;
    private final Instant submitTime = Timekeeper.SYSTEM.now();
    private final String directory;

    public LocalJobStarter(Launch launch, Events events) {
        this.events = new JobEvents(events, id);
        boolean needsLog = launch.rankLogs() && launch.outputFile().isEmpty();
        this.launch = WorkingDirectory.resolve(
                needsLog ? launch.toBuilder().outputFile(LogPattern.DEFAULT).build() : launch, Shell.local());
        this.directory = this.launch
                .workingDirectory()
                .orElse(Path.of("").toAbsolutePath().toString());
    }

    JobStatus.Builder status(JobState state) {
        return JobStatus.builder(id, state).name(launch.name()).submitTime(submitTime);
    }

    JobStatus.Builder cancelled() {
        return status(JobState.CANCELLED).reason("Job.cancel() was called, or its launcher was closed");
    }

    @Override
    public String toString() {
        return "Local job " + id + " " + MessageText.quoted(launch.name());
    }

    Optional<String> outputFile() {
        return launch.outputFile().map(pattern -> log(pattern).path(id));
    }

    Optional<String> rankFile(int rank) {
        return launch.outputFile().map(pattern -> log(pattern).ofRank(rank).path(id));
    }

    Optional<String> errorFile() {
        return launch.errorFile().map(pattern -> log(pattern).path(id));
    }

    /** Starts {@code supervise.sh}. Closing its standard input stops the job. */
    Process start(JobTempDirectory files, List<Selection> nodes, Duration stopLimit) throws IOException {
        String script =
                new LocalScript(launch, nodes, freePort(), stopLimit).render(directory, outputFile(), errorFile());
        makeDirectories();
        Files.writeString(files.path.resolve("job.sh"), script);
        List<String> command = new ArrayList<>(List.of("bash", "--norc", "-c", SUPERVISE, "fanfleet"));
        command.addAll(List.of(files.path.toString(), id, "" + (stopLimit.toSeconds() + 1)));
        if (TaskSpec.usesRuntime(launch, Container.Kind.DOCKER)) {
            IntStream.range(0, launch.nodes() * RankLayout.processesPerNode(launch))
                    .forEach(rank -> command.add(id + "-" + rank));
        }
        Redirect output = Redirect.appendTo(files.path.resolve("output").toFile());
        ProcessBuilder process =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output);
        process.environment().keySet().removeIf(PARENT_JOB.asMatchPredicate());
        return process.start();
    }

    /** Through a shell, because a JVM in an ASCII locale cannot name every path. */
    private void makeDirectories() {
        Command.Builder mkdir = Command.builder("mkdir").addArguments("-p", directory);
        Stream.concat(launch.outputFile().stream(), launch.errorFile().stream())
                .forEach(pattern -> mkdir.addArguments(log(pattern).directory()));
        CommandResult result = Shell.local().run(mkdir.build());
        if (!result.succeeded()) {
            throw new FanfleetException("Cannot prepare " + directory + ", so nothing was started: " + result);
        }
    }

    private LogPattern log(String pattern) {
        return LogPattern.of(pattern, launch.name()).in(directory);
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
