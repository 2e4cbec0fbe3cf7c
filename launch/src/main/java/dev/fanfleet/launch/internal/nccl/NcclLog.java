package dev.fanfleet.launch.internal.nccl;

import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;

/** What one run of an nccl-tests program printed. */
public record NcclLog(
        List<Measurement> rows,
        Optional<Unreadable> unreadable,
        OptionalInt ranks,
        OptionalLong outOfBounds,
        OptionalDouble average) {
    static final String NUMBER = "\\d{1,18}(?:\\.\\d{1,18})?(?:e[+-]?\\d{1,2})?";

    /** One message size. {@code checked} says whether values were compared. Old tables give no count of wrong values. */
    public record Measurement(long bytes, double outOfPlace, double inPlace, boolean checked, long wrong) {}

    /** How many rows could not be read, and the first of them. */
    public record Unreadable(int rows, String first) {
        Unreadable plusOne() {
            return new Unreadable(rows + 1, first);
        }
    }
}
