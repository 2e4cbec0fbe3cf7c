package dev.fanfleet.launch.internal.job;

import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.text.MessageText;
import java.util.List;

/** The part of a log that {@code Job.output()} returns: {@code length} bytes from {@code offset} to the end. */
public record LogTail(String name, long offset, long length) {
    /** The limit for all the logs of an array together. Reading them takes up to four times as much heap. */
    private static final Size TOTAL = Size.mebibytes(32);

    public static LogTail of(String name, long size, long longest) {
        long length = Math.min(size, longest);
        return new LogTail(name, size - length, length);
    }

    /** How much each of these logs may keep. Short ones stay whole, and the others share the rest evenly. */
    static long longest(List<Long> sizes) {
        long room = TOTAL.toBytes();
        int left = sizes.size();
        for (long size : sizes.stream().sorted().toList()) {
            if (size > room / left) {
                return Math.min(room / left, JobLog.TAIL.toBytes());
            }
            room -= size;
            left--;
        }
        return JobLog.TAIL.toBytes();
    }

    /** The line that goes before a truncated log; empty for a complete one. */
    public String notice() {
        return offset == 0
                ? ""
                : "[fanfleet: the first " + MessageText.count(offset, "byte") + " of " + name + " are left out]\n";
    }
}
