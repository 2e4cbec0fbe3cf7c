package dev.fanfleet.launch.internal.script;

import dev.fanfleet.core.internal.text.Resources;
import dev.fanfleet.core.internal.text.ShellWords;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Quotes users' text for the generated scripts, and reads the fragments that they are made of. */
public final class Bash {
    /** Characters that sbatch refuses, an editor would change, or a reader could take for a slip in the quoting. */
    private static final Pattern DELICATE =
            Pattern.compile("[\\p{Cntrl}$`\\\\\\x{2018}-\\x{201f}\\x{2033}\\x{2036}]|^~");

    private static final Pattern FUNCTION = Pattern.compile("(?m)^(ff_\\w+)\\(\\) \\{");

    private Bash() {}

    /** One word, on one line, that bash reads back as exactly {@code text}. */
    public static String quote(String text) {
        if (!DELICATE.matcher(text).find()) {
            return ShellWords.quote(text);
        }
        StringBuilder word = new StringBuilder("$'");
        text.codePoints().forEach(c -> {
            switch (c) {
                case '\n' -> word.append("\\n");
                case '\\', '\'' -> word.append('\\').appendCodePoint(c);
                default -> word.append(c < ' ' || c == 0x7f ? String.format("\\x%02x", c) : Character.toString(c));
            }
        });
        return word + "'";
    }

    public static String join(List<String> words) {
        return words.stream().map(Bash::quote).collect(Collectors.joining(" "));
    }

    /** A resource without its heading, which ends at the first empty line and is for those who maintain it. */
    public static String fragment(Class<?> neighbour, String name) {
        String text = Resources.text(neighbour, name);
        return text.substring(text.indexOf("\n\n") + 2);
    }

    /** An argument for {@code bash -c} that carries the functions which {@code definitions} has, and calls one. */
    public static String carry(String definitions, String function) {
        String names = FUNCTION.matcher(definitions)
                .results()
                .map(found -> found.group(1))
                .collect(Collectors.joining(" "));
        return "\"$(declare -f " + names + "); " + function + "\"";
    }
}
