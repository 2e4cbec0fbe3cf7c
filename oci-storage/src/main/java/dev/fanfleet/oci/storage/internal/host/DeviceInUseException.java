package dev.fanfleet.oci.storage.internal.host;

import dev.fanfleet.core.FanfleetException;

/** Something on the node still uses the device, so it must stay attached. The message says what. */
public final class DeviceInUseException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    DeviceInUseException(String message) {
        super(message);
    }
}
