package dev.fanfleet.accelerators.internal.mps;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Mps;
import dev.fanfleet.accelerators.MpsException;
import dev.fanfleet.accelerators.internal.nvidia.CudaMask;
import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.CommandTimeoutException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.text.ShellWords;
import dev.fanfleet.core.internal.time.Poller;
import dev.fanfleet.core.internal.time.Timekeeper;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Talks to the daemon of one pipe directory through {@code nvidia-cuda-mps-control}. */
record MpsControl(Shell shell, String pipeDirectory, Duration timeLimit, Timekeeper time) {
    static final String PIPE_DIRECTORY = "CUDA_MPS_PIPE_DIRECTORY";
    static final String THREAD_PERCENTAGE = "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE";
    static final String MEMORY_LIMIT = "CUDA_MPS_PINNED_DEVICE_MEM_LIMIT";

    private static final String PROGRAM = "nvidia-cuda-mps-control";
    private static final String PROBE = "get_default_active_thread_percentage";
    private static final Pattern PERCENTAGE = Pattern.compile("(?m)^\\h*\\d+(\\.\\d+)?\\h*$");
    private static final Pattern COMPLAINT = Pattern.compile("(?i)invalid|error|unknown|cannot|fail");
    private static final Duration PAUSE = Duration.ofMillis(100);

    void start(Mps mps, List<Accelerator> gpus, String logDirectory) {
        Command.Builder daemon = command()
                .addArguments("-d")
                .putEnvironment(
                        CudaMask.VISIBLE, gpus.stream().map(Accelerator::id).collect(Collectors.joining(",")))
                .putEnvironment("CUDA_MPS_LOG_DIRECTORY", logDirectory);
        mps.threadPercentage()
                .ifPresent(percent -> daemon.putEnvironment(THREAD_PERCENTAGE, Integer.toString(percent)));
        CommandResult started = run(daemon, "start");
        if (!started.succeeded()) {
            throw failure("did not start (" + started + ")."
                    + (started.exitCode() == 127 ? " Put " + PROGRAM + " on the PATH." : log(logDirectory)));
        }
        if (!await(true)) {
            throw failure("started but does not answer (" + send(PROBE) + ")." + log(logDirectory));
        }
        // The daemon ignores a limit keyed by UUID, and counts ordinals within its own mask:
        // https://github.com/NVIDIA/k8s-device-plugin/pull/572
        for (int ordinal = 0; ordinal < gpus.size(); ordinal++) {
            String setting = "set_default_device_pinned_mem_limit " + ordinal + " ";
            MpsRules.memoryLimit(mps, gpus.get(ordinal)).ifPresent(limit -> set(setting + limit.toMebibytes() + "M"));
        }
    }

    private void set(String setting) {
        CommandResult result = send(setting);
        if (!result.succeeded()
                || COMPLAINT.matcher(result.stdout() + result.stderr()).find()) {
            throw failure("refused \"" + setting + "\" (" + result + "). Memory limits need CUDA 11.5 or later.");
        }
    }

    void probe() {
        CommandResult result = send(PROBE);
        if (!isAnswer(result)) {
            throw failure(
                    "does not answer (" + result + "). Its clients would run without MPS; start the daemon first.");
        }
    }

    /** Stops the daemon and waits until it is gone. Succeeds too if none was running. */
    void stop() {
        send("quit");
        if (!await(false)) {
            throw failure("still answers " + MessageText.duration(timeLimit)
                    + " after it was told to quit. End its clients, then run: echo quit | " + PIPE_DIRECTORY + "="
                    + ShellWords.quote(pipeDirectory) + " " + PROGRAM);
        }
    }

    private boolean await(boolean answering) {
        return Poller.every(time, PAUSE).until(timeLimit, () -> isAnswer(send(PROBE)) == answering);
    }

    private static boolean isAnswer(CommandResult result) {
        return result.succeeded() && PERCENTAGE.matcher(result.stdout()).find();
    }

    private CommandResult send(String line) {
        return run(command().input(line + "\n"), "answer \"" + line + "\"");
    }

    private CommandResult run(Command.Builder command, String task) {
        try {
            return shell.run(command.build());
        } catch (CommandTimeoutException e) {
            String problem = "did not " + task + " within " + MessageText.duration(timeLimit)
                    + ". It may be hung, or waiting for its clients to end.";
            throw new MpsException(shell.name(), pipeDirectory, problem, e);
        }
    }

    /**
     * Removes inherited limits, which would apply to every client, and the protocol version: version 3 has other
     * commands.
     */
    private Command.Builder command() {
        return Command.builder(PROGRAM)
                .removeEnvironment(THREAD_PERCENTAGE, MEMORY_LIMIT, "CUDA_MPS_PROTOCOL_VERSION")
                .putEnvironment(PIPE_DIRECTORY, pipeDirectory)
                .timeLimit(timeLimit);
    }

    private String log(String directory) {
        String log = shell.run(Command.builder("tail")
                        .addArguments(directory + "/control.log")
                        .timeLimit(timeLimit)
                        .build())
                .stdout();
        return log.isBlank() ? "" : " Its log ends: " + MessageText.lastLines(log);
    }

    private MpsException failure(String problem) {
        return new MpsException(shell.name(), pipeDirectory, problem, null);
    }
}
