package dev.fanfleet.launch.internal.script;

import dev.fanfleet.core.internal.text.Resources;
import dev.fanfleet.core.internal.text.ShellWords;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Quotes users' text for the generated scripts, and lays out their statements. */
public final class Bash {
    /** Characters that sbatch refuses, an editor would change, or a reader could mistake for a quoting error. */
    private static final Pattern NEEDS_ESCAPES =
            Pattern.compile("[\\p{Cntrl}$`\\\\\\x{2018}-\\x{201f}\\x{2033}\\x{2036}]|^~");

    private static final Pattern WORDS_OF_ONE_LINE = Pattern.compile("\\S.{0,95}(?= |$)|\\S+");

    private Bash() {}

    /** One word, on one line, that bash reads back as exactly {@code text}. */
    public static String quote(String text) {
        if (!NEEDS_ESCAPES.matcher(text).find()) {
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

    /** A {@code NAME=value} word for each variable, with the prefix before it. */
    static List<String> assignments(String prefix, Map<String, String> variables) {
        return variables.entrySet().stream()
                .map(variable -> prefix + variable.getKey() + "=" + quote(variable.getValue()))
                .toList();
    }

    /** One statement that continues over several lines. Empty parts are left out. */
    public static String continued(List<String> parts) {
        return parts.stream().map(String::strip).filter(part -> !part.isEmpty()).collect(Collectors.joining(" \\\n  "));
    }

    /** Fills lines with words that contain no space, such as names. */
    static List<String> wrap(List<String> words) {
        return WORDS_OF_ONE_LINE
                .matcher(String.join(" ", words))
                .results()
                .map(MatchResult::group)
                .toList();
    }

    /** A resource without its heading, which ends at the first empty line and is meant for maintainers. */
    public static String fragment(Class<?> neighbour, String name) {
        String text = Resources.text(neighbour, name);
        return text.substring(text.indexOf("\n\n") + 2);
    }
}
