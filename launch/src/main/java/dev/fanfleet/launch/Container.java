package dev.fanfleet.launch;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.core.internal.value.ValueStyle;
import dev.fanfleet.launch.internal.script.HostPath;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/**
 * The container that each task of a {@link Launch} runs in. The working directory is bound at its own path, and so is
 * each dataset, read-only. The launch's environment and the rank variables override those of the image.
 *
 * <p>A path in a bind is absolute, or starts with {@code ~} or one variable, as {@code ~/data} and {@code $TMPDIR/cache}
 * do. The task reads the variable on its node, outside the container, and fails unless it holds an absolute path. Under
 * Pyxis the job's first node reads it for all. The path of an image file may start with {@code ~/} too.
 *
 * <p>Immutable.
 */
@Value.Immutable
@ValueStyle
public abstract class Container {
    Container() {}

    /** Starts a container for Apptainer 1.1 or later. The image is a file, a sandbox or a URI. */
    public static Builder apptainer(String image) {
        return builder(Kind.APPTAINER, image);
    }

    /** Starts a container for SingularityCE 3.10 or later. Where there is no {@code singularity}, Apptainer runs it. */
    public static Builder singularity(String image) {
        return builder(Kind.SINGULARITY, image);
    }

    /** Starts a container for Slurm's Pyxis plugin. The image is a squashfs file or an Enroot URI, and needs bash. */
    public static Builder pyxis(String image) {
        return builder(Kind.PYXIS, image);
    }

    /** Starts a Docker container, for the {@link LocalLauncher}. */
    public static Builder docker(String image) {
        return builder(Kind.DOCKER, image);
    }

    private static Builder builder(Kind kind, String image) {
        return new Builder(new ImmutableContainer.Builder().kind(kind).image(image));
    }

    /** What runs a container. Later releases may add kinds. */
    public enum Kind {
        /** The {@code apptainer} command. */
        APPTAINER,
        /** The {@code singularity} command. */
        SINGULARITY,
        /** Slurm's Pyxis plugin, with Enroot. */
        PYXIS,
        /** The {@code docker} command. */
        DOCKER
    }

    /** What runs the container. */
    public abstract Kind kind();

    /** The image, as the runtime names it. */
    public abstract String image();

    /** A script in the container that prepares the environment and then runs its arguments. */
    public abstract Optional<String> adaptScript();

    /** Whether the command goes to the image's runscript or entrypoint as its arguments. */
    @Value.Default
    public boolean runscript() {
        return false;
    }

    /** Whether the host's variables are kept out, except those that a task needs. */
    @Value.Default
    public boolean cleanEnvironment() {
        return false;
    }

    /** Further binds, each {@code source:target} or {@code source:target:ro}. */
    public abstract List<String> binds();

    /** Further options for the runtime. */
    public abstract List<String> options();

    /** A builder that starts from this container. */
    public Builder toBuilder() {
        return new Builder(new ImmutableContainer.Builder().from(this));
    }

    @Value.Check
    void check() {
        Require.name("image", image());
        Require.that(!image().startsWith("-"), "image", image(), "must not start with '-'");
        adaptScript().ifPresent(script -> Require.absolutePath("adaptScript", script));
        options().forEach(option -> Require.text("options", option));
        String rule = "cannot be set for Pyxis, which always passes the host's variables";
        Require.that(!cleanEnvironment() || kind() != Kind.PYXIS, "cleanEnvironment", true, rule);
    }

    /** Every runtime splits its bind option at these characters, or reads them as quoting. */
    static void requireBindable(String field, String path) {
        HostPath.check(field, path);
        Require.that(
                path.chars().noneMatch(c -> ",:\"\\".indexOf(c) >= 0) && path.equals(path.strip()),
                field,
                path,
                "must have no comma, colon, double quote, backslash or trailing space to be bound into a container");
    }

    /** Builds a {@link Container}. Not thread-safe. */
    public static final class Builder {
        private final ImmutableContainer.Builder values;

        private Builder(ImmutableContainer.Builder values) {
            this.values = values;
        }

        /**
         * Runs the command through this script of the container, which is how sites inject their MPI and NCCL. The
         * rank and device variables are set again after it, and a script that never runs the command fails the task.
         * The image needs {@code /bin/sh}.
         */
        public Builder adaptScript(String path) {
            values.adaptScript(path);
            return this;
        }

        /** Passes the command, which may then be empty, to the image's runscript or entrypoint. Off by default. */
        public Builder runscript(boolean use) {
            values.runscript(use);
            return this;
        }

        /**
         * Keeps the host's variables out, except the launch's own and those of Slurm, MPI, NCCL and the devices. Off
         * by default, though Docker always works this way.
         */
        public Builder cleanEnvironment(boolean clean) {
            values.cleanEnvironment(clean);
            return this;
        }

        /**
         * Binds a path of the host for reading and writing, in addition to the site's binds. Either path may start
         * with {@code ~} or a variable, as {@link Container} describes.
         *
         * @throws InvalidValueException if a path is relative, or holds a character that runtimes cannot take
         */
        public Builder addBind(String source, String target) {
            values.addBinds(bind(source, target));
            return this;
        }

        /**
         * Binds a path of the host for reading only, in addition to the site's binds. A task fails if the path does
         * not exist.
         *
         * @throws InvalidValueException if a path is relative, or holds a character that runtimes cannot take
         */
        public Builder addReadOnlyBind(String source, String target) {
            values.addBinds(bind(source, target) + ":ro");
            return this;
        }

        /** Appends arguments that go before the image, such as {@code --no-home}. For Pyxis they go to srun. */
        public Builder addOptions(String... options) {
            values.addOptions(options);
            return this;
        }

        /**
         * Builds the container.
         *
         * @throws InvalidValueException if a value is malformed, or the runtime cannot honour it
         */
        public Container build() {
            return values.build();
        }

        private static String bind(String source, String target) {
            requireBindable("the source of a bind", source);
            requireBindable("the target of a bind", target);
            return source + ":" + target;
        }
    }
}
