package dev.fanfleet.core.internal.text;

import java.util.Arrays;
import java.util.Optional;

/** The size limits of a parser's input. Checking copies nothing, so it is safe on text of any size. */
public record TextLimit(int characters, int lines, int lineLength) {
    /** The limit that these texts together exceed, such as "more than 50,000 lines". */
    public Optional<String> excess(String... texts) {
        if (Arrays.stream(texts).mapToLong(String::length).sum() > characters) {
            return Optional.of("more than " + MessageText.count(characters, "character"));
        }
        int count = 0;
        for (String text : texts) {
            int start = 0;
            while (start < text.length()) {
                int end = endOfLine(text, start);
                if (end - start > lineLength) {
                    return Optional.of("a line of more than " + MessageText.count(lineLength, "character"));
                }
                if (++count > lines) {
                    return Optional.of("more than " + MessageText.count(lines, "line"));
                }
                start = end + (text.startsWith("\r\n", end) ? 2 : 1);
            }
        }
        return Optional.empty();
    }

    private static int endOfLine(String text, int start) {
        int end = start;
        while (end < text.length() && text.charAt(end) != '\n' && text.charAt(end) != '\r') {
            end++;
        }
        return end;
    }
}
