package dev.fanfleet.testkit.internal.slurm;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One call of a Slurm command.
 *
 * @param directory the caller's working directory
 */
public record Call(String program, Path directory, String input, List<String> arguments) {
    /** The leading words that start with a dash, by name. A flag has an empty value. */
    Map<String, String> options() {
        Map<String, String> options = new HashMap<>();
        arguments.stream()
                .takeWhile(word -> word.startsWith("-"))
                .map(word -> word.split("=", 2))
                .forEach(parts -> options.put(parts[0], parts.length == 2 ? parts[1] : ""));
        return options;
    }

    List<String> operands() {
        return arguments.stream().dropWhile(word -> word.startsWith("-")).toList();
    }

    /** The options, if none but these is among them. */
    Map<String, String> options(String... known) {
        Map<String, String> options = options();
        for (String name : options.keySet()) {
            if (!List.of(known).contains(name)) {
                throw Refusal.unsupported(name);
            }
        }
        return options;
    }
}
