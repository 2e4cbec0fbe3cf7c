package dev.fanfleet.json.internal.read;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds the name that was meant. */
final class Spelling {
    private static final int LONGEST = 64;

    private Spelling() {}

    /** The known name with the fewest edits, if it is close, whatever the case and the separators. */
    static Optional<String> nearest(String given, Collection<String> known) {
        if (given.length() > LONGEST) {
            return Optional.empty();
        }
        String typed = plain(given);
        return known.stream()
                .filter(name -> edits(typed, plain(name)) <= Math.max(2, name.length() / 3)
                        || (typed.length() > 2 && (plain(name).contains(typed) || typed.contains(plain(name)))))
                .min(Comparator.comparingInt(name -> edits(typed, plain(name))));
    }

    private static String plain(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
    }

    /** The Levenshtein distance. */
    private static int edits(String from, String to) {
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 0; i < from.length(); i++) {
            int[] above = row.clone();
            row[0] = i + 1;
            for (int j = 0; j < to.length(); j++) {
                int replaced = above[j] + (from.charAt(i) == to.charAt(j) ? 0 : 1);
                row[j + 1] = Math.min(replaced, Math.min(above[j + 1], row[j]) + 1);
            }
        }
        return row[to.length()];
    }
}
