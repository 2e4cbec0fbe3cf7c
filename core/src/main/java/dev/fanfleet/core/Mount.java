package dev.fanfleet.core;

import dev.fanfleet.core.internal.text.Invisible;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.core.internal.value.ValueStyle;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/**
 * A dataset that jobs read at the same path on each host. An OCI share provides one. Build your own for data that is
 * already there, such as on a parallel file system.
 *
 * <p>The dataset counts as present on a host if the path is a directory that is not empty and, where a marker is set,
 * the marker file holds the marker line. Each task of a launch checks this before it starts.
 *
 * <p>Immutable.
 */
@Value.Immutable
@ValueStyle
public abstract class Mount {
    Mount() {}

    /** Starts a mount; the dataset's name and the path are required. */
    public static Builder builder() {
        return new Builder();
    }

    /** The dataset's name, for messages. */
    public abstract String dataset();

    /** The absolute path of the data on every host. */
    public abstract String path();

    /** The hosts known to have it; empty if they are not known. A scheduler may call them by other names. */
    public abstract List<String> hosts();

    /**
     * The absolute path of a file on each host that identifies this dataset, in case other data is at the same path.
     */
    public abstract Optional<String> markerFile();

    /** A whole line that the marker file holds. Present exactly when {@link #markerFile()} is. */
    public abstract Optional<String> markerLine();

    /** A builder that starts from this mount. */
    public Builder toBuilder() {
        Builder builder = new Builder();
        builder.values.from(this);
        return builder;
    }

    @Value.Check
    void check() {
        Require.line("dataset", dataset());
        Require.absolutePath("path", path());
        hosts().forEach(host -> Require.line("hosts", host));
        markerFile().ifPresent(file -> Require.absolutePath("markerFile", file));
        markerLine().ifPresent(line -> Require.line("markerLine", line));
    }

    /** The dataset, the path and the number of hosts. */
    @Override
    public String toString() {
        String where = hosts().isEmpty() ? "" : " on " + MessageText.count(hosts().size(), "host");
        return dataset() + " at " + path() + where;
    }

    /** Builds a {@link Mount}. Not thread-safe. */
    public static final class Builder {
        private final ImmutableMount.Builder values = new ImmutableMount.Builder();

        private Builder() {}

        /** Sets the dataset's name. Required. */
        public Builder dataset(String name) {
            values.dataset(name);
            return this;
        }

        /** Sets the absolute path of the data on the hosts. Required. */
        public Builder path(String path) {
            values.path(path);
            return this;
        }

        /** Appends hosts known to have the dataset. */
        public Builder addHosts(String... hosts) {
            return addHosts(List.of(hosts));
        }

        /** Appends hosts known to have the dataset. */
        public Builder addHosts(Iterable<String> hosts) {
            hosts.forEach(host -> values.addHosts(Invisible.strip(host)));
            return this;
        }

        /** Requires that {@code file}, an absolute path on each host, holds {@code line}. None by default. */
        public Builder marker(String file, String line) {
            values.markerFile(file).markerLine(line);
            return this;
        }

        /**
         * Builds the mount.
         *
         * @throws InvalidValueException if the name or path is missing, a text spans lines, or a path is relative
         *     or has an invisible character
         */
        public Mount build() {
            return values.build();
        }
    }
}
