package dev.fanfleet.launch.preflight;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.core.internal.value.ValueStyle;
import java.util.List;
import org.immutables.value.Value;

/**
 * A Bash script that looks at a host and prints what it sees. It runs as the shell's user, in the C locale, with no
 * input, beside the probes of other checks. Equal probes that are due together run once.
 *
 * <p>Exit code 0 means that the probe worked, whatever it found. Any other code, more than 1 MiB of output, or running past
 * the {@linkplain Preflight#probeTimeLimit() time limit} makes the host's result {@link Status#COULD_NOT_CHECK}, with
 * the end of the standard error as the reason. As in any Bash script, only the last command of a pipeline counts
 * unless the script says {@code set -o pipefail}. A process that it leaves in the background is not ended.
 *
 * <p>Immutable.
 */
@Value.Immutable
@ValueStyle
public abstract class Probe {
    Probe() {}

    /**
     * A script and its arguments, which arrive byte for byte as {@code $1}, {@code $2} and so on.
     *
     * @throws InvalidValueException if the script is empty, or a text holds a NUL character
     */
    public static Probe of(String script, String... arguments) {
        return new ImmutableProbe.Builder()
                .script(script)
                .addArguments(arguments)
                .build();
    }

    /** The script's text. */
    public abstract String script();

    /** The script's arguments. */
    public abstract List<String> arguments();

    @Value.Check
    void check() {
        Require.text("script", script());
        arguments().forEach(argument -> Require.passable("arguments", argument));
    }

    /** The start of the script. Arguments are left out, as they may be secret. */
    @Override
    public String toString() {
        return MessageText.quoted(script());
    }
}
