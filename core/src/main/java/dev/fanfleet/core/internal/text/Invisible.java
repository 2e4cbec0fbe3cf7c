package dev.fanfleet.core.internal.text;

import java.util.regex.Pattern;

/** Finds and removes the characters that pasted text often carries, and that display as nothing or as a plain space. */
public final class Invisible {
    /** Zero-width spaces and joiners, the byte order mark, direction marks, the soft hyphen, and blank fillers. */
    private static final String ZERO_WIDTH = "[\\p{Cf}\\u034F\\u115F\\u1160\\u3164\\uFFA0]";

    private static final String ODD_SPACE = "[\\p{Z}\\u0085\\u2800&&[^ ]]";
    private static final Pattern SPACE = Pattern.compile(ODD_SPACE);
    private static final Pattern ANY = Pattern.compile(ZERO_WIDTH + "|" + ODD_SPACE);

    /** Kept between letters: Persian, Indic scripts and emoji need the two joiners, and Japanese the wide space. */
    private static final String SPELLING =
            "(?<=[^\\p{ASCII}\\p{Cf}\\p{Z}])[\\u200C\\u200D\\u3000][^\\p{ASCII}\\p{Cf}\\p{Z}]";

    private static final Pattern STRAY = Pattern.compile("(?!" + SPELLING + ")(?:" + ANY + ")");

    private Invisible() {}

    static boolean is(int codePoint) {
        return ANY.matcher(Character.toString(codePoint)).matches();
    }

    /** The text as a reader sees it: without zero-width characters, and with a plain space for every other kind. */
    public static String remove(String text) {
        return text.chars().allMatch(c -> c < 0x80)
                ? text
                : STRAY.matcher(text)
                        .replaceAll(found -> SPACE.matcher(found.group()).matches() ? " " : "");
    }

    /** As {@link #remove}, and without white space at either end. */
    public static String strip(String text) {
        return remove(text).strip();
    }
}
