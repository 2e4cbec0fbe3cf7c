package dev.fanfleet.launch.run.internal.state;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.launch.FailureCause;
import dev.fanfleet.launch.HostList;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.run.Attempt;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A run's record as a Java properties file. This is a stored format. */
public final class RecordFormat {
    private static final String VERSION_KEY = "fanfleet-run";
    private static final String DESCRIPTION = "description.";

    private final Properties values = new Properties();

    private RecordFormat() {}

    public static String write(RunRecord record) {
        RecordFormat file = new RecordFormat();
        file.put(VERSION_KEY, 1);
        file.put("id", record.id());
        record.description().forEach((field, digest) -> file.put(DESCRIPTION + field, digest));
        record.upload().ifPresent(digest -> file.put("upload", digest));
        file.put("submissions", record.submissions());
        record.job().ifPresent(job -> file.putJob("job.", job));
        file.put("job.use", record.jobUse());
        file.put("attempts", record.attempts().size());
        record.attempts().forEach(file::putAttempt);
        record.ending().ifPresent(ending -> {
            file.put("end.state", ending.state());
            file.put("end.reason", ending.reason());
            file.put("end.released", ending.released());
        });
        return file.sortedText();
    }

    /** {@code where} names the file in errors. */
    public static RunRecord read(String text, String where) {
        RecordFormat file = new RecordFormat();
        try {
            file.values.load(new StringReader(text));
            if (!file.get(VERSION_KEY).equals("1")) {
                throw new FanfleetException(
                        "The record " + where + " is from a newer Fanfleet, which is needed to read it.");
            }
            return file.record();
        } catch (IOException | IllegalArgumentException e) {
            throw new FanfleetException(
                    "The record " + where + " is damaged (" + e.getMessage()
                            + "). Cancel the run's job and release its datasets by hand, and then remove the file.",
                    e);
        }
    }

    private RunRecord record() {
        Map<String, String> description = values.stringPropertyNames().stream()
                .filter(key -> key.startsWith(DESCRIPTION))
                .collect(Collectors.toUnmodifiableMap(key -> key.substring(DESCRIPTION.length()), this::get));
        Optional<RunRecord.Ending> ending = find("end.state")
                .map(state -> new RunRecord.Ending(
                        JobState.valueOf(state),
                        get("end.reason"),
                        get("end.released").equals("true")));
        if (!get("id").matches("\\p{XDigit}{24}")) { // a shorter id would match the tags of other runs' jobs
            throw new IllegalArgumentException("its id is not one");
        }
        return new RunRecord(
                get("id"),
                description,
                find("upload"),
                number("submissions"),
                find("job.id").map(id -> job("job.")),
                RunRecord.JobUse.valueOf(get("job.use")),
                IntStream.rangeClosed(1, number("attempts"))
                        .mapToObj(this::attempt)
                        .toList(),
                ending);
    }

    private void putAttempt(AttemptRecord attempt) {
        String prefix = "attempt." + attempt.number() + ".";
        AttemptEnd end = attempt.end();
        putJob(prefix + "job.", attempt.job());
        put(prefix + "restart", attempt.restart());
        put(prefix + "hosts", HostList.compress(attempt.hosts()));
        put(prefix + "outcome", end.outcome());
        put(prefix + "reason", end.reason());
        end.cause().ifPresent(cause -> put(prefix + "cause", cause));
        put(prefix + "blamed", HostList.compress(end.blamed()));
        put(
                prefix + "lastLines",
                end.lastLines().stream().map(line -> line + "\n").collect(Collectors.joining()));
    }

    private AttemptRecord attempt(int number) {
        String prefix = "attempt." + number + ".";
        AttemptEnd end = new AttemptEnd(
                Attempt.Outcome.valueOf(get(prefix + "outcome")),
                get(prefix + "reason"),
                find(prefix + "cause").map(FailureCause::valueOf),
                hosts(prefix + "blamed"),
                get(prefix + "lastLines").lines().toList());
        return new AttemptRecord(
                number, job(prefix + "job."), number(prefix + "restart"), hosts(prefix + "hosts"), end);
    }

    private void putJob(String prefix, JobRecord job) {
        put(prefix + "id", job.id());
        put(prefix + "handle", job.handle());
        put(prefix + "log", job.logFile());
    }

    private JobRecord job(String prefix) {
        return new JobRecord(get(prefix + "id"), get(prefix + "handle"), get(prefix + "log"));
    }

    private List<String> hosts(String key) {
        return get(key).isEmpty() ? List.of() : HostList.expand(get(key));
    }

    private int number(String key) {
        return Integer.parseInt(get(key));
    }

    private String get(String key) {
        return find(key).orElseThrow(() -> new IllegalArgumentException("it has no " + key));
    }

    private Optional<String> find(String key) {
        return Optional.ofNullable(values.getProperty(key));
    }

    private void put(String key, Object value) {
        values.setProperty(key, value.toString());
    }

    /** Sorted for people to read, and without the comment in which {@link Properties} puts the date. */
    private String sortedText() {
        StringWriter text = new StringWriter();
        try {
            values.store(text, null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString()
                .lines()
                .filter(line -> !line.startsWith("#"))
                .sorted()
                .collect(Collectors.joining("\n", "", "\n"));
    }
}
