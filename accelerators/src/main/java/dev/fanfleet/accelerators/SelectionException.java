package dev.fanfleet.accelerators;

import dev.fanfleet.core.FanfleetException;

/** The available devices do not satisfy a {@link DeviceSelector}. The message gives the reason for each device. */
public final class SelectionException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    /** Creates the error. */
    public SelectionException(String message) {
        super(message);
    }
}
