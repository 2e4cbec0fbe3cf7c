package dev.fanfleet.oci.storage.internal.host;

import dev.fanfleet.core.FanfleetException;

/** The disk was not mounted, because another share is mounted at that path. */
public final class MountPointHeldException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    MountPointHeldException(String message) {
        super(message);
    }
}
