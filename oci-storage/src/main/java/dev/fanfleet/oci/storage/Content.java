package dev.fanfleet.oci.storage;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.oci.storage.internal.load.ContentSource;
import dev.fanfleet.oci.storage.internal.load.LoaderBucket;
import dev.fanfleet.oci.storage.internal.load.LoaderCommand;
import dev.fanfleet.oci.storage.internal.load.LoaderDirectory;
import dev.fanfleet.oci.storage.internal.load.LocalDirectory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Supplier;

/**
 * The files of a dataset. Names of any bytes, empty folders and links survive. Owners and modes do not: everyone may
 * read everything, and what was executable stays so.
 *
 * <p>Immutable. The factories refuse bad values with {@link InvalidValueException}.
 */
public final class Content {
    private static final Duration DEFAULT_TIME_LIMIT = Duration.ofHours(24);

    private enum Kind {
        FILES,
        MIRRORED_FILES,
        COMMAND
    }

    private final String description;
    private final Supplier<ContentSource> source;
    private final Duration timeLimit;
    private final Kind kind;

    private Content(String description, Supplier<ContentSource> source, Duration timeLimit, Kind kind) {
        this.kind = kind;
        this.description = description;
        this.source = source;
        this.timeLimit = timeLimit;
    }

    /** A directory of this machine, streamed to the loader. It must not change during the load. */
    public static Content directory(Path directory) {
        return new Content(directory.toString(), () -> LocalDirectory.scan(directory), DEFAULT_TIME_LIMIT, Kind.FILES);
    }

    /** A directory of the loader, by its absolute path. It is read as root. */
    public static Content directoryOnLoader(String directory) {
        Require.absolutePath("directory", directory);
        return new Content(
                directory + " on the loader", () -> new LoaderDirectory(directory), DEFAULT_TIME_LIMIT, Kind.FILES);
    }

    /** The objects of a bucket, which rclone copies on the loader. They must not change during the load. */
    public static Content bucket(Bucket bucket) {
        return new Content(
                bucket.toString(), () -> LoaderBucket.of(bucket, bucket.keys()), DEFAULT_TIME_LIMIT, Kind.FILES);
    }

    /**
     * What a program on the loader writes into its working directory, which is the volume. It runs as the user who
     * logs in, and must wait for all that it starts. A resumed load runs it again, on top of what it had written.
     */
    public static Content command(String program, String... arguments) {
        return command(Command.of(program, arguments));
    }

    /**
     * The same, for a command with an environment or input. It must have no working directory and no time limit of its
     * own: it runs in the volume, for as long as {@link #timeLimit()} allows.
     */
    public static Content command(Command command) {
        command.workingDirectory().ifPresent(directory -> {
            throw Require.refusal("workingDirectory", directory, "must be unset, as the command runs in the volume");
        });
        Require.that(
                command.timeLimit().equals(Command.of(command.program()).timeLimit()),
                "the command's timeLimit",
                command.timeLimit(),
                "must be unset, as Content.withTimeLimit sets it");
        return new Content(
                "what " + command.program() + " writes",
                () -> new LoaderCommand(command),
                DEFAULT_TIME_LIMIT,
                Kind.COMMAND);
    }

    /** How long the copy or the command may take, and then the checksums. 24 hours by default. */
    public Duration timeLimit() {
        return timeLimit;
    }

    /** This content with another {@linkplain #timeLimit() limit}. */
    public Content withTimeLimit(Duration limit) {
        Require.positive("timeLimit", limit);
        return new Content(description, source, limit, kind);
    }

    /**
     * This directory or bucket as the whole of a revision: what it lacks is removed, and a file with the same size and
     * modification time is not copied again. A load is like that anyway.
     */
    public Content mirrored() {
        Require.that(kind != Kind.COMMAND, "mirrored content", description, "must be a directory or a bucket");
        return new Content(description, source, timeLimit, Kind.MIRRORED_FILES);
    }

    boolean mirror() {
        return kind == Kind.MIRRORED_FILES;
    }

    ContentSource source() {
        return source.get();
    }

    /** Where the files come from. Never a command's arguments or environment. */
    @Override
    public String toString() {
        return description;
    }
}
