package dev.fanfleet.oci.storage.internal.load;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.internal.event.ByteProgress;
import dev.fanfleet.core.internal.time.Interrupts;
import dev.fanfleet.core.internal.time.Timekeeper;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A shell gives a command's output only at its end, so a second thread reads the file in which the script counts bytes. */
final class ScriptProgress implements AutoCloseable {
    private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(2);
    private static final Pattern PROGRESS = Pattern.compile("(?<done>\\d{1,18}) (?<total>\\d{1,18})\\s*");

    private final WritableMount mount;
    private final Thread thread = new Thread(this::follow, "fanfleet-progress");
    private volatile boolean closed;
    private @Nullable ByteProgress events;
    private long reported;

    ScriptProgress(WritableMount mount) {
        this.mount = mount;
        thread.start();
    }

    synchronized void report(String line) {
        Matcher counts = PROGRESS.matcher(line);
        if (counts.matches()) {
            long total = Long.parseLong(counts.group("total"));
            // What rclone sends twice, it counts twice.
            long done = Math.max(reported, Math.min(total, Long.parseLong(counts.group("done"))));
            if (events == null) {
                events = new ByteProgress(mount.events(), "copy", total, 1);
            }
            events.accept(done - reported);
            reported = done;
        }
    }

    private void follow() {
        while (!closed) {
            try {
                Timekeeper.SYSTEM.sleep(PROGRESS_INTERVAL);
                report(mount.host()
                        .shell()
                        .run(Command.of("cat", mount.progressFile()))
                        .stdout());
            } catch (FanfleetException e) {
                LoggerFactory.getLogger(ScriptProgress.class).debug("No progress: {}", e.getMessage());
            }
        }
    }

    @Override
    public void close() {
        closed = true;
        thread.interrupt();
        Interrupts.deferUntilDone(() -> {
            try {
                thread.join();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new OperationInterruptedException("Interrupted while ending a thread", e);
            }
        });
    }
}
