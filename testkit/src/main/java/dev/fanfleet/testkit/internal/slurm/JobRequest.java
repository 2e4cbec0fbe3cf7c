package dev.fanfleet.testkit.internal.slurm;

import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What sbatch was asked for.
 *
 * @param options those of the script's directives, overridden by those of the command line
 * @param words the script's path and its arguments; none if it came as input
 */
public record JobRequest(String script, Map<String, String> options, List<String> words, Path directory, Instant time) {
    private static final Pattern DIRECTIVE = Pattern.compile("#SBATCH (--[\\w-]+)=?(?:\"(.*)\"|(.*))");

    static JobRequest of(Call sbatch) {
        List<String> words = sbatch.operands();
        String script = words.isEmpty()
                ? sbatch.input()
                : JobFiles.read(sbatch.directory().resolve(words.get(0)));
        Map<String, String> options = new HashMap<>();
        script.lines()
                .takeWhile(line -> line.isBlank() || line.startsWith("#"))
                .map(DIRECTIVE::matcher)
                .filter(Matcher::matches)
                .forEach(line -> options.put(
                        line.group(1),
                        line.group(2) == null ? line.group(3) : line.group(2).replaceAll("\\\\(.)", "$1")));
        options.putAll(sbatch.options());
        Path directory = sbatch.directory().resolve(options.getOrDefault("--chdir", ""));
        return new JobRequest(script, Map.copyOf(options), words, directory, Instant.now());
    }

    public String name() {
        return option("--job-name").orElse("sbatch");
    }

    Optional<String> option(String name) {
        return Optional.ofNullable(options.get(name));
    }

    int nodeCount() {
        return Math.max(
                option("--nodes").map(Integer::parseInt).orElse(1),
                nodes("--nodelist").size());
    }

    List<String> nodes(String option) {
        return option(option).map(Ranges::nodes).orElse(List.of());
    }

    /** Empty unless it is an array. */
    List<Integer> indices() {
        return option("--array")
                .map(list -> Ranges.numbers(list.replaceFirst("%.*", "")))
                .orElse(List.of());
    }

    /** How many elements of the array may run at once. */
    int mostRunning() {
        return option("--array")
                .filter(list -> list.contains("%"))
                .map(list -> Integer.parseInt(list.replaceFirst(".*%", "")))
                .filter(most -> most > 0)
                .orElse(Integer.MAX_VALUE);
    }

    List<String> dependencies() {
        return option("--dependency").map(list -> List.of(list.split(",", -1))).orElse(List.of());
    }

    /** The script of a run's job reports its hosts, and waits for its runner before it starts the tasks. */
    boolean waitsForGoAhead() {
        return script.contains("\nff_wait_for_go_ahead ");
    }
}
