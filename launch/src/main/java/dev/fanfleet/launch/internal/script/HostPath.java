package dev.fanfleet.launch.internal.script;

import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Container;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A path on the machine that runs a task. It may start with a variable, which is read there.
 *
 * @param variable {@code HOME} for a path that starts with a tilde
 * @param rest plain text
 */
public record HostPath(Optional<String> variable, String rest) {
    private static final Pattern START = Pattern.compile("(?:~|\\$([A-Za-z_]\\w*+)|\\$\\{([A-Za-z_]\\w*+)})(?=/|\\z)");

    public static HostPath of(String path) {
        Matcher start = START.matcher(path);
        if (!start.lookingAt()) {
            return new HostPath(Optional.empty(), path);
        }
        String name = start.group().equals("~") ? "HOME" : start.group(1) != null ? start.group(1) : start.group(2);
        return new HostPath(Optional.of(name), path.substring(start.end()));
    }

    /** The source and the target of one of {@link Container#binds()}. */
    public static List<HostPath> ofBind(String bind) {
        String[] parts = bind.split(":", 3);
        return List.of(of(parts[0]), of(parts[1]));
    }

    /** The image's name for its runtime. Pyxis takes a name for a file only if it starts with a dot or a slash. */
    public static HostPath ofImage(Container container) {
        String image = container.image();
        if (image.startsWith("~/") && container.kind() != Container.Kind.DOCKER) {
            return of(image);
        }
        boolean squashfs =
                container.kind() == Container.Kind.PYXIS && image.matches("(?![./])[^#:]*\\.(sqsh|sqfs|squashfs)");
        return new HostPath(Optional.empty(), squashfs ? "./" + image : image);
    }

    /** Refuses a path that is relative, or has a further variable that would silently stay text. */
    public static void check(String field, String text) {
        Require.name(field, text);
        HostPath path = of(text);
        String start = "must be an absolute path, or start with ~/ or a variable, as in $TMPDIR/cache";
        Require.that(path.variable.isPresent() || text.startsWith("/"), field, text, start);
        String one = "must have no $ after its start: export the whole path in a set-up line, and name that variable";
        Require.that(path.variable.isEmpty() || !path.rest.contains("$"), field, text, one);
    }

    /** One word of bash. */
    public String toBash() {
        return variable.map(name -> "\"$" + name + "\"" + (rest.isEmpty() ? "" : Bash.quote(rest)))
                .orElseGet(() -> Bash.quote(rest));
    }
}
