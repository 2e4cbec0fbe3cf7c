package dev.fanfleet.launch.internal.job;

import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.function.Consumer;

/** Passes a log's lines to a consumer as they are completed. A carriage return ends a line too. Not thread-safe. */
public final class LogFollower {
    private final JobLog log;
    private final Consumer<String> lines;
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private long offset;

    /** Whether a carriage return has ended the last line, so that a line feed adds none. */
    private boolean afterReturn;

    public LogFollower(JobLog log, Consumer<String> lines) {
        this.log = log;
        this.lines = lines;
    }

    /** Reads what is new, and returns the status. Get the status first: if it shows an end, the log is then complete. */
    public JobStatus catchUp(JobStatus status) {
        boolean more = status.state() != JobState.PENDING; // before the start, such a file belongs to an earlier job
        while (more) {
            byte[] chunk = log.read(offset);
            if (chunk == null) { // a requeued job has emptied its log
                offset = 0;
                flush();
            } else {
                offset += chunk.length;
                split(chunk);
                more = chunk.length == JobLog.CHUNK_BYTES;
            }
        }
        if (status.state().ended()) {
            flush();
        }
        return status;
    }

    private void split(byte[] chunk) {
        for (byte b : chunk) {
            if (b == '\r') {
                afterReturn |= line.size() > 0;
                flush();
            } else {
                if (b != '\n') {
                    line.write(b);
                } else if (!afterReturn) {
                    emit();
                }
                afterReturn = false;
            }
        }
        if (line.size() >= JobLog.TAIL.toBytes()) {
            emit();
        }
    }

    private void flush() {
        if (line.size() > 0) {
            emit();
        }
    }

    private void emit() {
        String text = line.toString(StandardCharsets.UTF_8);
        line.reset();
        lines.accept(text);
    }
}
