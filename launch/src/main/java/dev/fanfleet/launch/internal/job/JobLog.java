package dev.fanfleet.launch.internal.job;

import dev.fanfleet.core.Size;
import org.jspecify.annotations.Nullable;

/** Output that may still be growing. */
public interface JobLog {
    Size TAIL = Size.mebibytes(16);
    int CHUNK_BYTES = 1 << 20;

    /** At most the last {@link #TAIL}, after a notice if there was more. */
    String tail();

    /** Up to {@link #CHUNK_BYTES} from the offset, or null if the log has become shorter than the offset. */
    byte @Nullable [] read(long offset);
}
