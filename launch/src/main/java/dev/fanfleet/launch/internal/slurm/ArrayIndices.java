package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.value.Require;
import java.util.BitSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The indices of a job array, as sbatch takes them and squeue shows them: {@code 1,4-10:2%3}. */
public final class ArrayIndices {
    private static final Pattern RANGE = Pattern.compile("(\\d{1,7})(?:-(\\d{1,7})(?::([1-9]\\d{0,6}))?)?");
    private static final int HIGHEST = 4_000_000;
    private static final int MOST_ELEMENTS = 100_000;

    private ArrayIndices() {}

    /**
     * Refuses malformed indices, and more elements than a small heap has room for.
     *
     * @param described how many elements have arguments or variables of their own, if any do
     */
    public static void check(String indices, int described) {
        BitSet expanded = parse(indices);
        String rule = "must have at most " + MessageText.count(MOST_ELEMENTS, "element") + ": submit several arrays";
        Require.that(expanded.cardinality() <= MOST_ELEMENTS, "array", indices, rule);
        String within = "must stay within the indices of elements, 0 to " + (described - 1);
        Require.that(described == 0 || expanded.length() <= described, "array", indices, within);
    }

    static BitSet parse(String indices) {
        BitSet expanded = new BitSet();
        for (String range : indices.replaceFirst("%\\d+\\z", "").split(",", -1)) {
            Matcher bounds = RANGE.matcher(range);
            Require.that(bounds.matches(), "array", indices, "must be like 0-9, 1,3,8-20:4 or 0-99%5");
            int low = Integer.parseInt(bounds.group(1));
            int high = bounds.group(2) == null ? low : Integer.parseInt(bounds.group(2));
            int step = bounds.group(3) == null ? 1 : Integer.parseInt(bounds.group(3));
            Require.that(low <= high && high <= HIGHEST, "array", indices, "must count upwards, to 4,000,000 at most");
            for (int index = low; index <= high; index += step) {
                expanded.set(index);
            }
        }
        return expanded;
    }
}
