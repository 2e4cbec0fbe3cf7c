package dev.fanfleet.core.internal.text;

import java.util.regex.Pattern;

/** Finds and removes the characters that pasted text often carries, and that display as nothing or as a plain space. */
public final class Invisible {
    /** Zero-width spaces and joiners, the byte order mark, direction marks, the soft hyphen, and blank fillers. */
    private static final String ZERO_WIDTH = "[\\p{Cf}\\u034F\\u115F\\u1160\\u3164\\uFFA0]";

    private static final String LINE_SEPARATOR = "[\\u0085\\u2028\\u2029]";
    private static final Pattern ODD_SPACE = Pattern.compile("[\\p{Z}\\u0085\\u2800&&[^ ]]");
    private static final Pattern ANY = Pattern.compile(ZERO_WIDTH + "|" + ODD_SPACE);

    /** Persian, Indic scripts and emoji are spelt with the two joiners. One counts as such inside the text, next to them. */
    private static final String SPELLING =
            "(?<=[^\\p{ASCII}\\p{Cf}\\p{Z}])[\\u200C\\u200D].|(?<=.)[\\u200C\\u200D][^\\p{ASCII}\\p{Cf}\\p{Z}]";

    private static final Pattern STRAY = Pattern.compile("(?!" + SPELLING + ")" + ZERO_WIDTH);
    private static final Pattern STRAY_IN_NAME = Pattern.compile(STRAY + "|" + LINE_SEPARATOR);

    private Invisible() {}

    static boolean is(int codePoint) {
        return ANY.matcher(Character.toString(codePoint)).matches();
    }

    /** The text as a reader sees it: without zero-width characters, and with a plain space for every other kind. */
    public static String remove(String text) {
        return text.chars().allMatch(c -> c < 0x80)
                ? text
                : ODD_SPACE.matcher(STRAY.matcher(text).replaceAll("")).replaceAll(" ");
    }

    /** As {@link #remove}, and without white space at either end. */
    public static String strip(String text) {
        return remove(text).strip();
    }

    /**
     * A name or path without zero-width characters, and without space of any kind at either end. A space inside it
     * keeps its kind, since directories are named with wide and no-break spaces.
     */
    public static String stripName(String name) {
        int start = 0;
        int end = name.length();
        while (start < end && isBlank(name.charAt(start))) {
            start++;
        }
        while (start < end && isBlank(name.charAt(end - 1))) {
            end--;
        }
        return STRAY_IN_NAME.matcher(name.substring(start, end)).replaceAll("");
    }

    private static boolean isBlank(char c) {
        return Character.isWhitespace(c) || is(c);
    }
}
