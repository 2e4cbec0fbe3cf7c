package dev.fanfleet.launch.internal.script;

import dev.fanfleet.core.internal.value.Require;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The bash that loads environment modules, for jobs, preflights and pulls alike. */
public final class ModuleLoad {
    /** Modules that their site has renamed. Released programs ask for the old name. */
    private static final Map<String, String> NEW_NAMES =
            Map.of("brics/singularity-multi-node", "brics/apptainer-multi-node");

    private static final String EITHER = """
            if ! module is-avail %1$s && module is-avail %2$s; then
              module load %2$s
            else
              module load %1$s
            fi""";

    private ModuleLoad() {}

    public static void check(List<String> modules) {
        for (String module : modules) {
            Require.name("modules", module);
            Require.that(!module.startsWith("-"), "modules", module, "must not start with '-'");
        }
    }

    /** Defines the module command if need be, and loads the modules in order. */
    public static List<String> render(List<String> modules) {
        if (modules.isEmpty()) {
            return List.of();
        }
        String define = "\n" + Bash.fragment(ModuleLoad.class, "modules.sh").strip();
        return Stream.concat(Stream.of(define), modules.stream().map(ModuleLoad::statement))
                .toList();
    }

    /** Loads the module, or its successor where the site has only that. */
    public static String statement(String module) {
        return NEW_NAMES.containsKey(module)
                ? EITHER.formatted(module, NEW_NAMES.get(module))
                : "module load " + Bash.quote(module);
    }
}
