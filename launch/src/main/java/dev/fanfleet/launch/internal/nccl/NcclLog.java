package dev.fanfleet.launch.internal.nccl;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.text.TextLimit;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;

/** What one run of an nccl-tests program printed. */
public record NcclLog(
        List<Measurement> rows,
        int unreadableRows,
        OptionalInt ranks,
        OptionalLong outOfBounds,
        OptionalDouble average) {
    static final String NUMBER = "\\d{1,18}(?:\\.\\d{1,18})?(?:e[+-]?\\d{1,2})?";

    private static final TextLimit LIMIT = new TextLimit(90_000_000, 2_000_000, 1 << 20);

    /** One message size. {@code checked} tells whether values were compared; old tables count none as wrong. */
    public record Measurement(long bytes, double outOfPlace, double inPlace, boolean checked, long wrong) {}

    public static NcclLog parse(String output) {
        LIMIT.excess(output).ifPresent(excess -> {
            throw new InvalidValueException("The output of nccl-tests has " + excess
                    + ", which is the limit. Send NCCL's log elsewhere with NCCL_DEBUG_FILE.");
        });
        return NcclLogReader.read(output);
    }
}
