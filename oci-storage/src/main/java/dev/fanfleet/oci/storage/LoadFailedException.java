package dev.fanfleet.oci.storage;

import dev.fanfleet.core.FanfleetException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A load or a revision failed, for the reason in {@link #getCause()}. Its volume stays, unsealed and billed, until the
 * same call resumes it or it is deleted. If the loader could not be detached or terminated, the message says so and
 * that error is suppressed.
 */
public final class LoadFailedException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    private final String datasetId;

    LoadFailedException(String name, String datasetId, RuntimeException cause, @Nullable RuntimeException cleanUp) {
        super(
                "The load of " + name + " failed: " + Objects.toString(cause.getMessage(), cause.toString())
                        + "\nThe volume " + datasetId
                        + " stays unsealed: run the load again to resume it, or delete it."
                        + (cleanUp == null ? "" : "\nEither also finishes this clean-up: " + cleanUp.getMessage()),
                cause);
        this.datasetId = datasetId;
        if (cleanUp != null) {
            addSuppressed(cleanUp);
        }
    }

    /** The OCID of the unsealed volume, for {@link OciStorage#dataset} and then {@link OciStorage#delete}. */
    public String datasetId() {
        return datasetId;
    }
}
