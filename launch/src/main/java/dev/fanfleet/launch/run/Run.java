package dev.fanfleet.launch.run;

import dev.fanfleet.core.DatasetSupply;
import dev.fanfleet.core.FileTransfer;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.value.ValueStyle;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.preflight.Preflight;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.immutables.value.Value;

/**
 * A launch together with its code, its datasets and what to do when it fails. A {@link Runner} runs it.
 *
 * <p>A run is known by its name and its launch's working directory, where its record is kept. Each task finds the number of
 * its attempt, from 1, in {@code FANFLEET_ATTEMPT}.
 *
 * <p>Immutable.
 */
@Value.Immutable
@ValueStyle
public abstract class Run {
    Run() {}

    /** Starts a run; the name and the launch are required. */
    public static Builder builder() {
        return new Builder();
    }

    /** The run's name. */
    public abstract String name();

    /** What each attempt runs. */
    public abstract Launch launch();

    /** The datasets that follow the job to its hosts. */
    public abstract List<DatasetSupply> datasets();

    /** The folders and files that go into the working directory before the first attempt. */
    public abstract List<Path> uploads();

    /** The patterns for what uploads leave out. */
    public abstract List<String> uploadExclusions();

    /** Where each file or folder of the working directory goes on this machine, once the run has ended. */
    public abstract Map<String, Path> downloads();

    /** How many failures of the program are retried. 0 by default. */
    @Value.Default
    public int retries() {
        return 0;
    }

    /** How many failures of the cluster are retried. 20 by default. */
    @Value.Default
    public int clusterRetries() {
        return 20;
    }

    /** The pause before a job is submitted in place of one that failed. 10 seconds by default. */
    @Value.Default
    public Duration retryPause() {
        return Duration.ofSeconds(10);
    }

    /** How long an attempt's logs may go without growing. */
    public abstract Optional<Duration> silenceLimit();

    /** The checks that each attempt's hosts must pass. */
    public abstract Optional<Preflight> preflight();

    /** A builder that starts from this run. */
    public Builder toBuilder() {
        Builder builder = new Builder();
        builder.values.from(this);
        builder.downloads.putAll(downloads());
        return builder;
    }

    @Value.Check
    void check() {
        RunRules.check(this);
    }

    /** The name and the launch. */
    @Override
    public String toString() {
        return "Run " + name() + " of " + launch();
    }

    /** Builds a {@link Run}. Not thread-safe. */
    public static final class Builder {
        private final ImmutableRun.Builder values = new ImmutableRun.Builder();
        private final Map<String, Path> downloads = new LinkedHashMap<>();

        private Builder() {}

        /**
         * Sets the name: up to 100 letters, digits, dots, dashes and underscores. Its jobs have this name too, unless the
         * launch has one of its own. Required.
         */
        public Builder name(String name) {
            values.name(name);
            return this;
        }

        /** Sets what each attempt runs. It needs a working directory, and may not be an array or have dependencies. Required. */
        public Builder launch(Launch launch) {
            values.launch(launch);
            return this;
        }

        /** Appends datasets. Their mounts are added to the launch. */
        public Builder addDatasets(DatasetSupply... datasets) {
            values.addDatasets(datasets);
            return this;
        }

        /**
         * Puts a folder's content, or one file, into the working directory before the first attempt. It is not sent again,
         * so a retry runs the same code. May be called for several sources.
         */
        public Builder upload(Path source) {
            values.addUploads(source);
            return this;
        }

        /** Leaves names out of uploads, as {@link FileTransfer.Builder#addExclusions} does. */
        public Builder addUploadExclusions(String... patterns) {
            values.addUploadExclusions(patterns);
            return this;
        }

        /**
         * Fetches a folder's content, or one file, once the run has ended. The source is relative to the working directory,
         * or absolute. May be called for several sources.
         */
        public Builder download(String source, Path target) {
            downloads.put(source, target);
            return this;
        }

        /** Sets how many failures of the program are retried: an error, a hang or the time limit. 0 by default. */
        public Builder retries(int retries) {
            values.retries(retries);
            return this;
        }

        /**
         * Sets how many failures of the cluster are retried: a pre-emption, a lost node, a failed preflight, or a dataset
         * that could not be served. 20 by default.
         */
        public Builder clusterRetries(int retries) {
            values.clusterRetries(retries);
            return this;
        }

        /** Sets the pause before a job is submitted in place of one that failed. 10 seconds by default. */
        public Builder retryPause(Duration pause) {
            values.retryPause(pause);
            return this;
        }

        /**
         * Ends an attempt whose logs have not grown for this long, as a failure of the program. Allow for the launch's
         * set-up, and for the minute that NFS may take to show new lines. None by default.
         */
        public Builder silenceLimit(Duration limit) {
            values.silenceLimit(limit);
            return this;
        }

        /**
         * Runs these checks inside each attempt's allocation, once it has its datasets and before the tasks start. A host
         * that fails one is left out of later attempts. None by default.
         */
        public Builder preflight(Preflight preflight) {
            values.preflight(preflight);
            return this;
        }

        /**
         * Builds the run.
         *
         * @throws InvalidValueException if a value is missing or malformed, or the launch cannot be part of a run
         */
        public Run build() {
            return values.downloads(downloads).build();
        }
    }
}
