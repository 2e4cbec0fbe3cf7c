package dev.fanfleet.launch.preflight.internal.probe;

import dev.fanfleet.core.FanfleetException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Parses the output of a built-in probe: {@code key=value} lines, in which a key may repeat. Other lines are ignored.
 */
public record ProbeFields(String output) {
    public static Map<String, ProbeFields> byHost(Map<String, String> outputs) {
        Map<String, ProbeFields> fields = new LinkedHashMap<>();
        outputs.forEach((host, output) -> fields.put(host, new ProbeFields(output)));
        return fields;
    }

    public List<String> all(String key) {
        return output.lines()
                .filter(line -> line.startsWith(key + "="))
                .map(line -> line.substring(key.length() + 1))
                .toList();
    }

    /** An empty value counts as none. */
    public Optional<String> find(String key) {
        return all(key).stream().filter(value -> !value.isBlank()).findFirst();
    }

    public boolean has(String key) {
        return find(key).isPresent();
    }

    public String get(String key) {
        return find(key).orElseThrow(() -> new FanfleetException("The host did not report its " + key));
    }

    public long number(String key) {
        return Long.parseLong(get(key).strip());
    }
}
