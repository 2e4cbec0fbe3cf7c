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
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The files of a dataset. Names of any bytes, empty folders and links survive. Owners and modes do not: everyone may
 * read everything, and what was executable stays so.
 *
 * <p>Immutable. The factories refuse bad values with {@link InvalidValueException}.
 */
public final class Content {
    private static final Duration DEFAULT_TIME_LIMIT = Duration.ofHours(24);

    /** A {@link Path}, the loader's directory as a {@link String}, a {@link Bucket} or a {@link Command}. */
    private final Object origin;

    private final Duration timeLimit;
    private final boolean mirrored;

    private Content(Object origin) {
        this(origin, DEFAULT_TIME_LIMIT, false);
    }

    private Content(Object origin, Duration timeLimit, boolean mirrored) {
        this.origin = Objects.requireNonNull(origin);
        this.timeLimit = timeLimit;
        this.mirrored = mirrored;
    }

    /** A directory of this machine, streamed to the loader. It must not change during the load. */
    public static Content directory(Path directory) {
        return new Content(directory);
    }

    /** A directory of the loader, by its absolute path. It is read as root. */
    public static Content directoryOnLoader(String directory) {
        Require.absolutePath("directory", directory);
        return new Content(directory);
    }

    /** The objects of a bucket, which rclone copies on the loader. They must not change during the load. */
    public static Content bucket(Bucket bucket) {
        return new Content(bucket);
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
        return new Content(command);
    }

    /** How long the copy or the command may take, and then the checksums. 24 hours by default. */
    public Duration timeLimit() {
        return timeLimit;
    }

    /** This content with another {@linkplain #timeLimit() limit}. */
    public Content withTimeLimit(Duration limit) {
        Require.positive("timeLimit", limit);
        return new Content(origin, limit, mirrored);
    }

    /**
     * This directory or bucket as the whole of a revision: what it lacks is removed, and a file with the same size and
     * modification time is not copied again. A load is like that anyway.
     */
    public Content mirrored() {
        Require.that(loaderCommand().isEmpty(), "mirrored content", toString(), "must be a directory or a bucket");
        return new Content(origin, timeLimit, true);
    }

    /** Whether it is {@linkplain #mirrored() mirrored}. */
    public boolean isMirrored() {
        return mirrored;
    }

    /** The directory, if this is from {@link #directory}. */
    public Optional<Path> localDirectory() {
        return origin(Path.class);
    }

    /** The directory, if this is from {@link #directoryOnLoader}. */
    public Optional<String> loaderDirectory() {
        return origin(String.class);
    }

    /** The bucket, if this is from {@link #bucket}. */
    public Optional<Bucket> sourceBucket() {
        return origin(Bucket.class);
    }

    /** The command, if this is from {@link #command(Command)} or its short form. */
    public Optional<Command> loaderCommand() {
        return origin(Command.class);
    }

    private <T> Optional<T> origin(Class<T> type) {
        return Optional.of(origin).filter(type::isInstance).map(type::cast);
    }

    ContentSource source() {
        return localDirectory()
                .<ContentSource>map(LocalDirectory::scan)
                .or(() -> loaderDirectory().map(LoaderDirectory::new))
                .or(() -> sourceBucket().map(bucket -> LoaderBucket.of(bucket, bucket.keys())))
                .orElseGet(() -> new LoaderCommand(loaderCommand().orElseThrow()));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Content content
                && origin.equals(content.origin)
                && timeLimit.equals(content.timeLimit)
                && mirrored == content.mirrored;
    }

    @Override
    public int hashCode() {
        return Objects.hash(origin, timeLimit, mirrored);
    }

    /** Where the files come from. Never a command's arguments or environment. */
    @Override
    public String toString() {
        return loaderCommand()
                .map(command -> "what " + command.program() + " writes")
                .or(() -> loaderDirectory().map(directory -> directory + " on the loader"))
                .orElseGet(origin::toString);
    }
}
