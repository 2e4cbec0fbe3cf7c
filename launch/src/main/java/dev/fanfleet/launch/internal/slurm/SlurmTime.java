package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.core.internal.value.Require;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Pattern;

/** Slurm's notation for time limits, in which the unit of a field depends on the number of fields. */
public final class SlurmTime {
    /** The words of sbatch, squeue, sinfo and sacct for a job that has no limit of its own. */
    private static final Pattern NO_LIMIT =
            Pattern.compile("(?i)UNLIMITED|INFINITE|Partition_Limit|NOT_SET|N/A|NONE|-1");

    private static final String LEAVE_OUT = "must be a limit (for none, or the partition's own, leave timeLimit out)";

    private SlurmTime() {}

    public static Duration parse(String padded) {
        String text = padded.strip();
        Require.that(!NO_LIMIT.matcher(text).matches(), "a Slurm time", text, LEAVE_OUT);
        Require.that(
                text.matches("(\\d{1,6}-)?\\d{1,9}(:\\d{1,9}){0,2}"),
                "a Slurm time",
                text,
                "must be minutes, min:sec, h:min:sec, or days-h with optional :min and :sec");
        long[] numbers =
                Arrays.stream(text.split("[-:]")).mapToLong(Long::parseLong).toArray();
        int first = text.contains("-") ? 0 : numbers.length == 3 ? 1 : 2;
        long[] parts = new long[4];
        System.arraycopy(numbers, 0, parts, first, numbers.length);
        Duration time = Duration.ofDays(parts[0])
                .plusHours(parts[1])
                .plusMinutes(parts[2])
                .plusSeconds(parts[3]);
        Require.that(!time.isZero(), "a Slurm time", text, LEAVE_OUT);
        return time;
    }

    /** Rounded up to minutes, as Slurm would, and so never zero. */
    static String format(Duration limit) {
        Require.that(limit.toDays() < 3_650, "timeLimit", limit, "must be under ten years");
        Duration whole = Duration.ofMinutes(limit.minusNanos(1).toMinutes() + 1);
        return (whole.toDays() == 0 ? "" : whole.toDays() + "-")
                + String.format(Locale.ROOT, "%02d:%02d:00", whole.toHoursPart(), whole.toMinutesPart());
    }
}
