package dev.fanfleet.core.internal.text;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The one place that quotes text for a POSIX shell. */
public final class ShellWords {
    private static final Pattern PLAIN = Pattern.compile("[A-Za-z0-9_@%+=:,./-]+");
    private static final Pattern ASSIGNMENT = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*\\+?=.*");

    private ShellWords() {}

    /** One word that the shell reads back as exactly {@code text}; quoted only where it has to be. */
    public static String quote(String text) {
        boolean plain =
                PLAIN.matcher(text).matches() && !ASSIGNMENT.matcher(text).matches();
        return plain ? text : "'" + text.replace("'", "'\\''") + "'";
    }

    public static String join(List<String> words) {
        return words.stream().map(ShellWords::quote).collect(Collectors.joining(" "));
    }
}
