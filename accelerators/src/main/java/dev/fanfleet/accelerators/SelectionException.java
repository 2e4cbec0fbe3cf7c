package dev.fanfleet.accelerators;

import dev.fanfleet.core.FanfleetException;

/** The devices at hand do not satisfy a {@link DeviceSelector}. The message says, device by device, why. */
public final class SelectionException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    /** Creates a refusal. */
    public SelectionException(String message) {
        super(message);
    }
}
