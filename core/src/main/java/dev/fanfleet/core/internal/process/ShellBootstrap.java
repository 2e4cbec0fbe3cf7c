package dev.fanfleet.core.internal.process;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.internal.text.ShellWords;
import java.nio.charset.StandardCharsets;

/**
 * The protocol by which one command reaches {@code sh}, on this machine or on another host.
 *
 * <p>A fixed bootstrap prints a marker with its process id, reads the command as one line of its input, runs it, and
 * prints the marker again with the exit code. So no login shell parses user text, no locale recodes it, no process
 * listing shows the environment, banners fall outside the markers, and SSH's exit code 255 is not the command's.
 * The bootstrap survives SIGTERM, so that a script that cleans up with {@code kill 0} still has an exit code.
 */
final class ShellBootstrap {
    /** Has no single quote, backslash, "!" or line break, so every shell, csh and fish too, can quote it. */
    static final String BOOTSTRAP = "echo \"@$1:$$\"; echo \"@$1:$$\" >&2; IFS= read -r fanfleet_line || exit; "
            + "trap : TERM; (eval \"$(printf %b \"$fanfleet_line\")\"); set -- \"@$1:$?\"; echo \"$1\"; echo \"$1\" >&2";

    private ShellBootstrap() {}

    static byte[] line(Command command) {
        StringBuilder line = new StringBuilder();
        for (byte b : script(command).getBytes(StandardCharsets.UTF_8)) {
            boolean plain = b >= ' ' && b <= '~' && b != '\\';
            line.append(plain ? Character.toString(b) : String.format("\\0%03o", b & 0xff));
        }
        return line.append('\n').toString().getBytes(StandardCharsets.US_ASCII);
    }

    private static String script(Command command) {
        StringBuilder script = new StringBuilder();
        command.workingDirectory().ifPresent(directory -> {
            // The prefix keeps cd from reading CDPATH, or "-" as the last directory.
            String explicit = directory.startsWith("/") ? directory : "./" + directory;
            script.append("cd " + ShellWords.quote(explicit) + " || exit 126; ");
        });
        command.removedEnvironment().forEach(name -> script.append("unset " + name + "; "));
        command.environment()
                .forEach((name, value) -> script.append("export " + name + "=" + ShellWords.quote(value) + "; "));
        String program = ShellWords.quote(command.program());
        if (!command.program().contains("/")) {
            script.append(exitUnlessOnPath(program));
        }
        return script + "exec " + program + " " + ShellWords.join(command.arguments());
    }

    /**
     * Distinguishes a missing program (127) from one that cannot run (126). Without this, dash's exit code would depend
     * on the last directory of the PATH that it could not search.
     */
    private static String exitUnlessOnPath(String quotedProgram) {
        return "set -- " + quotedProgram + "; command -v -- \"$1\" >/dev/null || { IFS=:; set -f; for d in $PATH; do"
                + " [ -f \"${d:-.}/$1\" ] && { printf '%s: Permission denied\\n' \"$1\" >&2; exit 126; }; done;"
                + " printf '%s: not found\\n' \"$1\" >&2; exit 127; }; ";
    }
}
