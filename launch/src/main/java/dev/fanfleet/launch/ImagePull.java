package dev.fanfleet.launch;

import dev.fanfleet.core.CommandTimeoutException;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.core.internal.value.ValueStyle;
import dev.fanfleet.launch.internal.image.ImagePuller;
import dev.fanfleet.launch.internal.script.HostPath;
import dev.fanfleet.launch.internal.script.ModuleLoad;
import java.time.Duration;
import java.util.List;
import org.immutables.value.Value;

/**
 * Pulls a container image into a {@code .sif} file once, so that the tasks of later jobs do not each pull it. The file
 * is named after the source and the options. To follow a tag that has moved, delete the file.
 *
 * <p>Immutable.
 */
@Value.Immutable
@ValueStyle
public abstract class ImagePull {
    ImagePull() {}

    /** Starts a pull; the source and the directory are required. */
    public static Builder builder() {
        return new Builder();
    }

    /** The image, as {@code apptainer pull} names it. */
    public abstract String source();

    /** The directory for the file, on the machine that pulls. */
    public abstract String directory();

    /** The environment modules that are loaded first. */
    public abstract List<String> modules();

    /** Further options for {@code apptainer pull}. */
    public abstract List<String> options();

    /** How long a run may take, waiting for another caller's pull included. */
    @Value.Default
    public Duration timeLimit() {
        return Duration.ofHours(2);
    }

    /**
     * Pulls the image with {@code apptainer} or else {@code singularity}, unless the file exists. Callers that ask for
     * the same file take turns. The file is whole or absent, however a pull ends.
     *
     * @param shell a machine that can reach the source and shares the directory with the nodes, such as a login node
     * @return the file's absolute path, for {@link Container#apptainer} or {@link Container#singularity}
     * @throws FanfleetException with the runtime's reason, if the pull fails
     * @throws CommandTimeoutException if it passes its time limit
     */
    public String run(Shell shell) {
        return ImagePuller.pull(this, shell);
    }

    /** A builder that starts from this pull. */
    public Builder toBuilder() {
        Builder builder = new Builder();
        builder.values.from(this);
        return builder;
    }

    @Value.Check
    void check() {
        Require.name("source", source());
        // Apptainer would look for a bare name in its own library, and not in the registry that people mean.
        boolean hasKind = source().matches("([a-z][a-z-]*://|(docker-archive|docker-daemon|oci-archive|oci):).+");
        Require.that(hasKind, "source", source(), "must start with its kind, such as docker:// or docker-archive:");
        HostPath.check("directory", directory());
        ModuleLoad.check(modules());
        options().forEach(option -> Require.text("options", option));
        Require.positive("timeLimit", timeLimit());
    }

    /** Builds an {@link ImagePull}. Not thread-safe. */
    public static final class Builder {
        private final ImmutableImagePull.Builder values = new ImmutableImagePull.Builder();

        private Builder() {}

        /** Sets the image, such as {@code docker://nvcr.io/nvidia/pytorch:25.05-py3}. Required. */
        public Builder source(String source) {
            values.source(source);
            return this;
        }

        /**
         * Sets the directory for the file, which is created if it is missing. It is absolute, or starts with {@code ~}
         * or a variable of the shell, as {@code $SCRATCH/images} does. Required.
         */
        public Builder directory(String directory) {
            values.directory(directory);
            return this;
        }

        /** Appends environment modules, for a site that provides the runtime through one. */
        public Builder addModules(String... modules) {
            values.addModules(modules);
            return this;
        }

        /** Appends options for {@code apptainer pull}, such as {@code --arch=arm64} or {@code --disable-cache}. */
        public Builder addOptions(String... options) {
            values.addOptions(options);
            return this;
        }

        /** Sets how long a run may take. Two hours by default. */
        public Builder timeLimit(Duration limit) {
            values.timeLimit(limit);
            return this;
        }

        /**
         * Builds the pull.
         *
         * @throws InvalidValueException if a required value is missing, or a value is malformed
         */
        public ImagePull build() {
            return values.build();
        }
    }
}
