package dev.fanfleet.launch.internal.job;

import dev.fanfleet.launch.FailureCause;
import dev.fanfleet.launch.JobStatus;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Works out the cause of a failure from its reason and the end of the output. These are pure functions. */
public final class Diagnosis {
    /** How much of a rank's output its task keeps. */
    public static final int KEPT_BYTES = 16 << 10;

    private static final int MOST_LINES = 40;
    private static final int NOT_FOUND = 127;

    /** The reason that {@code ff_fail} gives. */
    private static final Pattern TASK = Pattern.compile("task (?:\\d+ )?on (\\S+) (.*)");

    private static final Pattern COLOUR = Pattern.compile("\\e\\[[0-9;]*[A-Za-z]");

    /** PyTorch starts the lines of a traceback with the rank. */
    private static final String START = "^(\\[rank\\d+]: ?)?";

    /** The first that fits a line counts. */
    private static final List<Map.Entry<Pattern, FailureCause>> MESSAGES = List.of(
            message(
                    FailureCause.GPU_OUT_OF_MEMORY,
                    "\\b(CUDA|Cuda|HIP|XPU)( error:| failure \\d*)? ?'?out of memory|CUDA_ERROR_OUT_OF_MEMORY"
                            + "|CUBLAS_STATUS_ALLOC_FAILED|RESOURCE_EXHAUSTED: Out of memory"
                            + "|OOM when allocating tensor.*device:GPU|PT_DEVMEM Allocation failed"),
            message(
                    FailureCause.HOST_OUT_OF_MEMORY,
                    START + "([\\w.]+\\._Array)?MemoryError\\b|std::bad_alloc|DefaultCPUAllocator: (can't|not enough)"
                            + "|\\[Errno 12]|DataLoader worker .* is killed by signal: Killed"
                            + "|^fanfleet: killed, .* for lack of memory"),
            message(
                    FailureCause.NCCL_TIMEOUT,
                    "Watchdog caught collective operation timeout|NCCL.*ran for \\d+ milliseconds before timing out"),
            message(
                    FailureCause.MISSING_MODULE,
                    START + "(ModuleNotFoundError: |\\S*python[\\d.]*: (No module named|Error while finding module))"
                            + "|Unable to locate a modulefile|The following module\\(s\\) are unknown"),
            message(
                    FailureCause.MISSING_PROGRAM,
                    "python[\\d.]*: can't open file .*\\[Errno 2]|executable file not found in \\$PATH"));

    /** What came before another exception was survived, and did not end the program. */
    private static final Pattern EXCEPTION = Pattern.compile(START + "[\\w.]*(Error|Exception)(: |$)");

    private static final Pattern NO_SUCH_COMMAND =
            Pattern.compile("^(?!.*shared libraries).*: (command not found|not found|No such file or directory)$");

    private Diagnosis() {}

    /** Adds what the reason alone says: the host of the task that failed, and whether it lacked a dataset. */
    public static JobStatus withReason(JobStatus failed) {
        Matcher task = TASK.matcher(failed.reason().orElse(""));
        if (!task.matches()) {
            return failed;
        }
        JobStatus.Builder status = failed.toBuilder().failedHost(task.group(1));
        if (task.group(2).startsWith("lacks the dataset ")) {
            status.cause(FailureCause.MISSING_DATASET);
        }
        return status.build();
    }

    /** Adds the last lines of the output, and the cause that they show unless the status has one. */
    public static JobStatus withOutput(JobStatus failed, String output) {
        List<String> lines = lines(output);
        JobStatus.Builder status =
                failed.toBuilder().lastLines(lines.subList(Math.max(0, lines.size() - MOST_LINES), lines.size()));
        failed.cause().or(() -> cause(lines, failed.exitCode().orElse(1))).ifPresent(status::cause);
        return status.build();
    }

    /** The lines as a terminal would leave them: of a progress bar only the last update, and no empty ones. */
    private static List<String> lines(String output) {
        return Arrays.stream(COLOUR.matcher(output).replaceAll("").split("\n", -1))
                .map(String::stripTrailing)
                .map(line -> line.substring(line.lastIndexOf('\r') + 1))
                .filter(line -> !line.isEmpty())
                .toList();
    }

    /** Reads from the end, as far as the last exception. */
    private static Optional<FailureCause> cause(List<String> lines, int exitCode) {
        if (exitCode == NOT_FOUND
                && !lines.isEmpty()
                && NO_SUCH_COMMAND.matcher(lines.get(lines.size() - 1)).find()) {
            return Optional.of(FailureCause.MISSING_PROGRAM);
        }
        for (int i = lines.size() - 1; i >= 0; i--) {
            String line = lines.get(i);
            Optional<FailureCause> cause = MESSAGES.stream()
                    .filter(message -> message.getKey().matcher(line).find())
                    .map(Map.Entry::getValue)
                    .findFirst();
            boolean followsFromItsCause = line.matches(".*DataLoader worker .* exited unexpectedly");
            if (cause.isPresent() || (EXCEPTION.matcher(line).find() && !followsFromItsCause)) {
                return cause;
            }
        }
        return Optional.empty();
    }

    private static Map.Entry<Pattern, FailureCause> message(FailureCause cause, String pattern) {
        return Map.entry(Pattern.compile(pattern), cause);
    }
}
