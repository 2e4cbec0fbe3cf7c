package dev.fanfleet.launch.internal.slurm;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.internal.job.LogPattern;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * All that is needed to find a job again, from any process. Its text form is a stored format.
 *
 * @param id the job's number, with the index if it is an element of an array
 * @param records the directory of this submission's result files, whose name is the unique {@link #tag}
 */
public record SlurmJobHandle(
        String id,
        Optional<String> cluster,
        String name,
        Optional<String> array,
        String records,
        LogPattern output,
        Optional<LogPattern> error) {

    private static final Pattern FORM = Pattern.compile("fanfleet-slurm:(\\d{1,9}):(.*)");
    private static final Pattern FIELD = Pattern.compile("([a-z]+)=((?:[\\w.*+/-]++|%\\p{XDigit}{2})*+)");
    private static final String RULE = "must be what Job.handle() gave for a Slurm job";

    public static SlurmJobHandle parse(String text) {
        Matcher form = FORM.matcher(text.strip());
        Require.that(form.matches(), "handle", text, RULE);
        Require.that(
                form.group(1).equals("1"), "handle", text, "must be of version 1; a newer one needs a newer Fanfleet");
        Map<String, String> fields = new HashMap<>();
        for (String part : form.group(2).split("&", -1)) {
            Matcher field = FIELD.matcher(part);
            Require.that(field.matches(), "handle", text, RULE);
            fields.put(field.group(1), URLDecoder.decode(field.group(2), UTF_8));
        }
        SlurmJobHandle handle = new SlurmJobHandle(
                fields.getOrDefault("id", ""),
                Optional.ofNullable(fields.get("cluster")),
                fields.getOrDefault("name", ""),
                Optional.ofNullable(fields.get("array")),
                fields.getOrDefault("records", ""),
                new LogPattern(fields.getOrDefault("output", "")),
                Optional.ofNullable(fields.get("error")).map(LogPattern::new));
        boolean complete = handle.id.matches("\\d+(_\\d+)?")
                && handle.records.matches("(?s)/.*\\b\\p{XDigit}{32}")
                && handle.output.text().startsWith("/");
        Require.that(complete, "handle", text, RULE);
        return handle;
    }

    /** The records come last, so that a truncated handle is refused. */
    String text() {
        return "fanfleet-slurm:1:id=" + id
                + cluster.map(value -> field("cluster", value)).orElse("")
                + field("name", name)
                + array.map(value -> field("array", value)).orElse("")
                + field("output", output.text())
                + error.map(log -> field("error", log.text())).orElse("")
                + field("records", records);
    }

    String tag() {
        return records.substring(records.lastIndexOf('/') + 1);
    }

    /** The job's id without any array index. */
    String number() {
        return number(id);
    }

    static String number(String id) {
        return id.replaceFirst("\\D.*", "");
    }

    List<Integer> indices() {
        return array.stream()
                .flatMap(indices -> ArrayIndices.parse(indices).stream().boxed())
                .toList();
    }

    /** The ids that Slurm reports on: those of an array's elements, or the job's own. */
    List<String> ids() {
        return array.isEmpty()
                ? List.of(id)
                : indices().stream().map(index -> id + "_" + index).toList();
    }

    SlurmJobHandle withId(String number) {
        return new SlurmJobHandle(number, cluster, name, array, records, output, error);
    }

    SlurmJobHandle element(int index) {
        return new SlurmJobHandle(id + "_" + index, cluster, name, Optional.empty(), records, output, error);
    }

    private static String field(String name, String value) {
        return "&" + name + "=" + URLEncoder.encode(value, UTF_8).replace("%2F", "/");
    }
}
