package dev.fanfleet.oci.storage;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.oci.storage.internal.cloud.Ocid;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The instance that writes a dataset. It is reached through {@code nodeShells}, as any node is. Immutable. */
public abstract class Loader {
    Loader() {}

    /**
     * A running instance of yours, in the volume's availability domain. It is left running, with the volume detached.
     *
     * @throws InvalidValueException if the id is not that of an instance
     */
    public static Loader instance(String instanceId) {
        return new Existing(Ocid.require("loader", "instance", instanceId));
    }

    /** Starts a small VM that is launched for the load and always terminated. */
    public static TemporaryLoader.Builder temporary() {
        return new TemporaryLoader.Builder();
    }

    /** The OCID of the instance, or nothing for a temporary loader. */
    public Optional<String> instanceId() {
        return Optional.empty();
    }

    private static final class Existing extends Loader {
        private final String id;

        Existing(String id) {
            this.id = id;
        }

        @Override
        public Optional<String> instanceId() {
            return Optional.of(id);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Existing that && id.equals(that.id);
        }

        @Override
        public int hashCode() {
            return id.hashCode();
        }

        @Override
        public String toString() {
            return id;
        }
    }
}
