package dev.fanfleet.launch.internal.local;

import dev.fanfleet.accelerators.Selection;
import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.text.Resources;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.internal.job.LogPattern;
import dev.fanfleet.launch.internal.script.RankLayout;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Prepares a local job's files, and starts its supervisor. */
final class LocalJobStarter {
    private static final String SUPERVISE = Resources.text(LocalJobStarter.class, "supervise.sh");

    /** If this JVM is itself a task, frameworks would take its ranks for their own. */
    private static final Pattern PARENT_JOB = Pattern.compile(
            "SLURM_(?!CONF).*|SLURMD_.*|PMIX_(?!MCA_).*|PMI_.*|OMPI_COMM_.*|TORCHELASTIC_.*|GROUP_RANK|ff_.*");

    private final Launch launch;
    private final String directory;
    private final String id = "local-" + UUID.randomUUID().toString().substring(24);

    LocalJobStarter(Launch launch) {
        this.launch = launch;
        this.directory =
                launch.workingDirectory().orElse(Path.of("").toAbsolutePath().toString());
    }

    String id() {
        return id;
    }

    Optional<String> outputFile() {
        return launch.outputFile().map(pattern -> log(pattern).path(id));
    }

    Optional<String> errorFile() {
        return launch.errorFile().map(pattern -> log(pattern).path(id));
    }

    Process supervisor(JobTempDirectory scratch, List<Selection> nodes, Duration grace) throws IOException {
        String script =
                new LocalScript(launch, nodes, directory, outputFile(), errorFile(), freePort(), grace).render();
        makeDirectories();
        Files.writeString(scratch.file("job.sh"), script);
        List<String> command = new ArrayList<>(List.of("bash", "--norc", "-c", SUPERVISE, "fanfleet"));
        command.addAll(List.of(scratch.directory().toString(), id, "" + (grace.toSeconds() + 1)));
        if (LocalRules.usesDocker(launch)) {
            IntStream.range(0, launch.nodes() * RankLayout.processesPerNode(launch))
                    .forEach(rank -> command.add(id + "-" + rank));
        }
        ProcessBuilder process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(
                        ProcessBuilder.Redirect.appendTo(scratch.file("output").toFile()));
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
