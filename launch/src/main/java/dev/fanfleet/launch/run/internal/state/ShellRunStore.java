package dev.fanfleet.launch.run.internal.state;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.text.Resources;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Keeps a run's files in {@code .fanfleet/runs/NAME} of its working directory, through {@code store.sh}. */
public record ShellRunStore(Shell shell, String workingDirectory, String name) implements RunStore {
    private static final String SCRIPT = Resources.text(ShellRunStore.class, "store.sh");

    /** The runs of a working directory, by name. */
    public static Map<String, RunRecord> readAll(Shell shell, String workingDirectory) {
        return new ShellRunStore(shell, workingDirectory, "").records("print_all");
    }

    @Override
    public Optional<RunRecord> read() {
        return Optional.ofNullable(records("print_record").get(name));
    }

    @Override
    public Map<String, RunRecord> readOthers() {
        Map<String, RunRecord> runs = records("print_all");
        runs.remove(name);
        return runs;
    }

    @Override
    public LeaseState acquire(String runner, Duration time) {
        return lease(run("", "acquire", runner, Long.toString(time.toSeconds())));
    }

    @Override
    public LeaseState renew(String runner, Duration time) {
        return lease(run("", "renew", runner, Long.toString(time.toSeconds())));
    }

    @Override
    public LeaseState write(String runner, Duration time, RunRecord record) {
        String text = RecordFormat.write(record);
        String bytes = Integer.toString(text.getBytes(StandardCharsets.UTF_8).length);
        return lease(run(text, "write", runner, Long.toString(time.toSeconds()), bytes));
    }

    @Override
    public void requestCancel(String runId) {
        run("", "request_cancel", runId);
    }

    /** Whether a runner has a lease that has not expired. */
    public boolean isLeased() {
        return !run("", "print_live_holder").isBlank();
    }

    /** The script prints each run's name and then its record, both ended by a zero byte. */
    private Map<String, RunRecord> records(String function) {
        String[] parts = run("", function).split("\0", -1);
        Map<String, RunRecord> runs = new TreeMap<>();
        for (int i = 0; i + 2 < parts.length; i += 2) {
            String where = workingDirectory + "/.fanfleet/runs/" + parts[i] + "/record on " + shell.name();
            runs.put(parts[i], RecordFormat.read(parts[i + 1], where));
        }
        return runs;
    }

    private static LeaseState lease(String output) {
        String[] lines = output.split("\n", -1);
        return new LeaseState(lines[0], lines[1], lines[2]);
    }

    private String run(String input, String function, String... arguments) {
        CommandResult result = shell.run(Command.builder("bash")
                .addArguments("--norc", "-c", SCRIPT, "fanfleet", workingDirectory, name, function)
                .addArguments(arguments)
                .input(input)
                .timeLimit(Duration.ofMinutes(1))
                .outputLimit(Size.mebibytes(64))
                .build());
        if (!result.succeeded() || result.truncated()) {
            String problem = result.truncated() ? "they are larger than 64 MiB" : result.toString();
            throw new StoreException(
                    "Cannot use the records of runs in " + workingDirectory + " on " + shell.name() + ": " + problem);
        }
        return result.stdout();
    }

    /** The host answered, but its file system did not do what was asked. It may be full or briefly away. */
    public static final class StoreException extends FanfleetException {
        private static final long serialVersionUID = 1L;

        public StoreException(String message) {
            super(message);
        }
    }
}
