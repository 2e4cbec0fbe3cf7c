package dev.fanfleet.accelerators;

import dev.fanfleet.accelerators.internal.mps.MpsDaemonGroup;
import dev.fanfleet.accelerators.internal.mps.MpsRules;
import dev.fanfleet.accelerators.internal.profile.MpsLimits;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.core.internal.value.ValueStyle;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.immutables.value.Value;

/**
 * Settings for sharing NVIDIA GPUs through CUDA's Multi-Process Service (MPS). By default Fanfleet starts private
 * control daemons; it can also use those that the site runs. Immutable.
 */
@Value.Immutable
@ValueStyle
public abstract class Mps {
    /** The placeholder for a GPU's index in a {@linkplain #sitePipeDirectory() site's pipe directory}. */
    public static final String INDEX = "{index}";

    Mps() {}

    /** Starts from one private daemon for all GPUs, without limits. */
    public static Builder builder() {
        return new Builder();
    }

    /** Starts from Bright Cluster Manager's daemons, one for each GPU in {@code /var/spool/cuda_mps/mps_<index>}. */
    public static Builder bright() {
        return builder().sitePipeDirectory("/var/spool/cuda_mps/mps_" + INDEX);
    }

    /**
     * How many clients a GPU serves: 16 before Volta, 48 since, and 60 from driver 590 (CUDA 13.1). Empty if the
     * compute capability is unknown.
     */
    public static OptionalInt clientLimit(Accelerator gpu) {
        return MpsLimits.clientLimit(gpu);
    }

    /** The share of a GPU's threads that each client may use. */
    public abstract OptionalInt threadPercentage();

    /** The memory that each client may use on a GPU. */
    public abstract Optional<Size> memoryLimit();

    /** Memory limits for single GPUs, by UUID. They override {@link #memoryLimit()}. */
    public abstract Map<String, Size> memoryLimits();

    /** Whether each GPU gets a private daemon of its own. */
    @Value.Default
    public boolean daemonPerGpu() {
        return false;
    }

    /** The directory on the host under which a private directory for pipes and logs is created. */
    @Value.Default
    public String directory() {
        return MpsRules.DEFAULT_DIRECTORY;
    }

    /**
     * The pipe directory of the site's daemons. If it contains {@link #INDEX}, each GPU has its own daemon, and clients
     * see that GPU as device 0.
     */
    public abstract Optional<String> sitePipeDirectory();

    /** How long each command, and the wait for a daemon to start or stop, may take. */
    @Value.Default
    public Duration timeLimit() {
        return Duration.ofSeconds(30);
    }

    /**
     * Starts the private daemons, or finds the site's, and checks that each answers. If it fails, it stops what it
     * started. The shell is not closed, and must stay open until the result is closed.
     *
     * @throws InvalidValueException if the devices cannot run MPS with these settings
     * @throws MpsException if a daemon does not start or does not answer
     */
    public MpsDaemon start(Shell shell, Selection gpus) {
        MpsRules.requireSupported(this, gpus.devices());
        return new MpsDaemon(
                this, gpus.devices(), MpsDaemonGroup.start(this, shell, gpus.devices(), Timekeeper.SYSTEM));
    }

    /** A builder that starts from these settings. */
    public Builder toBuilder() {
        Builder builder = new Builder();
        builder.values.from(this);
        return builder;
    }

    @Value.Check
    void check() {
        MpsRules.validate(this);
    }

    /** Builds an {@link Mps}. Not thread-safe. */
    public static final class Builder {
        private final ImmutableMps.Builder values = new ImmutableMps.Builder();

        private Builder() {}

        /** Limits each client to a share of the threads, from 1 to 100. Needs Volta or later. No limit by default. */
        public Builder threadPercentage(int percent) {
            values.threadPercentage(percent);
            return this;
        }

        /** Limits each client's memory on a GPU, in whole mebibytes. Needs Volta or later. No limit by default. */
        public Builder memoryLimit(Size limit) {
            values.memoryLimit(limit);
            return this;
        }

        /** Limits each client's memory on the GPU with this UUID, which must be among those selected. */
        public Builder putMemoryLimit(String uuid, Size limit) {
            values.putMemoryLimits(uuid, limit);
            return this;
        }

        /** Sets whether each GPU gets a private daemon of its own. False by default. */
        public Builder daemonPerGpu(boolean perGpu) {
            values.daemonPerGpu(perGpu);
            return this;
        }

        /**
         * Sets the parent of the private directory. It should be on a local disk and have a short path. By default
         * {@code /tmp}.
         */
        public Builder directory(String directory) {
            values.directory(directory);
            return this;
        }

        /** Uses the site's running daemons, which are never started, changed or stopped; see {@link Mps#INDEX}. */
        public Builder sitePipeDirectory(String directory) {
            values.sitePipeDirectory(directory);
            return this;
        }

        /** Sets how long each command and wait may take. 30 seconds by default. */
        public Builder timeLimit(Duration limit) {
            values.timeLimit(limit);
            return this;
        }

        /**
         * Builds the settings.
         *
         * @throws InvalidValueException if a limit is out of range, a directory is too long for a socket's address, or
         *     a setting for private daemons is combined with the site's
         */
        public Mps build() {
            return values.build();
        }
    }
}
