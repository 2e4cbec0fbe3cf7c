package dev.fanfleet.core;

import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.core.internal.files.Download;
import dev.fanfleet.core.internal.files.Exclusions;
import dev.fanfleet.core.internal.files.TransferScript;
import dev.fanfleet.core.internal.files.Upload;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.core.internal.value.Require;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Copies files and folders between this machine and a host, over any {@link Shell}, in constant memory.
 *
 * <p>A folder's content goes into the target folder, which is created if it is missing. Files of the same name are replaced,
 * and others stay. A file goes to exactly the path given. Symbolic links inside a folder are copied as links, and nothing is
 * ever written through one. A path on the host may start with {@code ~/}.
 *
 * <p>Thread-safe. Any call may throw what {@link Shell#run} throws.
 */
public final class FileTransfer {
    private final Shell shell;
    private final Exclusions exclusions;
    private final Events events;
    private final Duration timeLimit;

    private FileTransfer(Builder builder) {
        this.shell = builder.shell;
        this.exclusions = new Exclusions(builder.exclusions);
        this.events = new Events(builder.listener);
        this.timeLimit = builder.timeLimit;
    }

    /** With no exclusions and no listener. The shell is borrowed. */
    public static FileTransfer on(Shell shell) {
        return builder(shell).build();
    }

    /** Starts a transfer with options. The shell is borrowed. */
    public static Builder builder(Shell shell) {
        return new Builder(shell);
    }

    /**
     * Copies a file or a folder's content to the host. Nothing there is replaced before all has arrived.
     *
     * @throws FanfleetException if the source cannot be read or changes meanwhile, or the host refuses
     */
    public void upload(Path source, String target) {
        checkPath("target", target);
        new Upload(
                        script("upload " + source + " to " + target + " on " + shell.name()),
                        exclusions,
                        events.of("upload"))
                .run(source, target);
    }

    /**
     * Copies a file or a folder's content from the host. Each file appears whole or not at all, so after a failure the same
     * call can be made again.
     *
     * @throws FanfleetException if the source is missing or changes meanwhile, or the target cannot be written
     */
    public void download(String source, Path target) {
        checkPath("source", source);
        new Download(script("download " + source + " from " + shell.name()), exclusions, events.of("download"), source)
                .run(target);
    }

    private TransferScript script(String purpose) {
        return new TransferScript(shell, Timekeeper.SYSTEM.deadline(timeLimit), purpose);
    }

    private static void checkPath(String field, String path) {
        Require.name(field, path);
        Require.that(!path.matches("~[^/].*"), field, path, "may start with ~/, but not with another user's ~");
    }

    /** Builds a {@link FileTransfer}. Not thread-safe. */
    public static final class Builder {
        private final Shell shell;
        private final List<String> exclusions = new ArrayList<>();
        private Listener listener = event -> {};
        private Duration timeLimit = Duration.ofDays(1);

        private Builder(Shell shell) {
            this.shell = Objects.requireNonNull(shell, "shell");
        }

        /**
         * Leaves files and folders out. A pattern such as {@code *.pyc} or {@code .git} matches a name at any depth, and
         * one with a slash before its end, such as {@code /data} or {@code logs/*.tmp}, a path from the top. {@code *} and
         * {@code ?} match within a name, and {@code **} also matches slashes.
         */
        public Builder addExclusions(String... patterns) {
            exclusions.addAll(List.of(patterns));
            return this;
        }

        /** Sets the listener for progress, in bytes, and for warnings. None by default. */
        public Builder listener(Listener listener) {
            this.listener = Objects.requireNonNull(listener, "listener");
            return this;
        }

        /** Limits each upload and download. Defaults to one day. */
        public Builder timeLimit(Duration limit) {
            Require.positive("timeLimit", limit);
            this.timeLimit = limit;
            return this;
        }

        /** Builds the transfer, or throws {@link InvalidValueException} for a pattern that it does not know. */
        public FileTransfer build() {
            return new FileTransfer(this);
        }
    }
}
