package dev.fanfleet.core.internal.process;

import dev.fanfleet.core.Command;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Writes the command and then its input to the bootstrap, on a thread of its own since writing can block. */
final class InputFeeder {
    private static final long STOP_MILLIS = 2000;

    private final Command command;
    private final OutputStream sink;
    private final Thread thread = new Thread(this::feed, "fanfleet-input");
    private volatile @Nullable Throwable failure;

    InputFeeder(Command command, OutputStream sink) {
        this.command = command;
        this.sink = sink;
        thread.setDaemon(true);
    }

    void start() {
        thread.start();
    }

    /**
     * Why the input could not be read. The pipe then stays open, so the command cannot mistake partial input for all of
     * it.
     */
    Optional<Throwable> failure() {
        return Optional.ofNullable(failure);
    }

    void stop() {
        thread.interrupt();
        try {
            thread.join(STOP_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void feed() {
        try (InputStream source = Objects.requireNonNull(command.input().get(), "its supplier gave null")) {
            byte[] line = ShellBootstrap.line(command);
            byte[] buffer = new byte[65_536];
            boolean wanted = write(line, line.length);
            int read;
            while (wanted && (read = source.read(buffer)) >= 0) {
                wanted = write(buffer, read);
            }
            if (wanted) {
                sink.close();
            }
        } catch (Throwable e) { // reported by the calling thread
            failure = e;
        }
    }

    private boolean write(byte[] bytes, int length) {
        try {
            sink.write(bytes, 0, length);
            sink.flush();
            return true;
        } catch (IOException e) {
            return false; // a command may end without reading all of its input
        }
    }
}
