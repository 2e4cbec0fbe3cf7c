package dev.fanfleet.launch.internal.script;

import java.util.List;

/** Writes binds, each {@code source:target} or {@code source:target:ro}, as bash. */
public final class Binds {
    private Binds() {}

    /** The statements that fail unless each variable in the binds holds a path that can be bound. */
    public static List<String> checks(List<String> binds) {
        return binds.stream()
                .flatMap(bind -> HostPath.ofBind(bind).stream())
                .flatMap(path -> path.variable().stream())
                .distinct()
                .map(name -> "ff_require_bind_variable " + name)
                .toList();
    }

    /** One word of bash. */
    public static String toBash(String bind) {
        List<HostPath> paths = HostPath.ofBind(bind);
        if (paths.stream().allMatch(path -> path.variable().isEmpty())) {
            return Bash.quote(bind);
        }
        return paths.get(0).toBash() + ":" + paths.get(1).toBash() + (bind.endsWith(":ro") ? ":ro" : "");
    }
}
