package dev.fanfleet.launch.internal.script;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The bash functions that scripts may call. Renderers only write calls; this class finds the definitions.
 *
 * <p>A resource file holds sections, each of which starts with a comment whose first line is {@code # --- Title}. Empty
 * lines separate that comment and the functions, so a function may not contain one.
 */
public final class ShellHelpers {
    private static final List<String> SHARED_FILES =
            List.of("task.sh", "output.sh", "devices.sh", "torchrun.sh", "containers.sh", "mps.sh");
    private static final Pattern NAME = Pattern.compile("\\bff_\\w+");
    private static final Pattern DEFINITION = Pattern.compile("(?md)^(ff_\\w+)\\(\\) \\{");
    private static final Pattern COMMENT_LINE = Pattern.compile("(?md)^ *#.*\n");

    private record Helper(String section, String name, String text) {}

    private final List<Helper> helpers = new ArrayList<>();

    /**
     * The shared helpers, and those in a launcher's own files. The launcher must define {@code ff_export_ranks},
     * {@code ff_find_devices}, {@code ff_print_host_indices}, {@code ff_handle_signals} and {@code ff_on_sigterm}.
     */
    public ShellHelpers(Class<?> launcher, List<String> files) {
        SHARED_FILES.forEach(file -> read(Bash.fragment(ShellHelpers.class, file)));
        files.forEach(file -> read(Bash.fragment(launcher, file)));
    }

    private void read(String file) {
        String section = "";
        for (String block : file.strip().split("\n\n", -1)) {
            if (block.startsWith("# --- ")) {
                section = block;
            } else {
                helpers.add(new Helper(section, functionsIn(block).get(0), block));
            }
        }
    }

    /** The helpers that the code calls, directly or through other helpers, under their sections' titles. */
    String neededBy(String code) {
        Set<Helper> needed = new HashSet<>();
        collect(code, needed);
        StringBuilder text = new StringBuilder();
        Set<String> sections = new HashSet<>();
        helpers.stream().filter(needed::contains).forEach(helper -> {
            text.append(sections.add(helper.section) ? "\n" + helper.section + "\n" : "");
            text.append("\n" + helper.text + "\n");
        });
        return text.toString();
    }

    private void collect(String code, Set<Helper> needed) {
        Set<String> names = new HashSet<>();
        NAME.matcher(withoutComments(code)).results().forEach(name -> names.add(name.group()));
        for (Helper helper : helpers) {
            if (names.contains(helper.name) && needed.add(helper)) {
                collect(helper.text, needed);
            }
        }
    }

    static List<String> functionsIn(String code) {
        return DEFINITION.matcher(code).results().map(found -> found.group(1)).toList();
    }

    static String withoutComments(String code) {
        return COMMENT_LINE.matcher(code).replaceAll("");
    }
}
