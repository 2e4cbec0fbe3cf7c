package dev.fanfleet.core;

/** A description or argument was refused and nothing was done. The message names the field, the value and the rule. */
public final class InvalidValueException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    /** Creates the error. */
    public InvalidValueException(String message) {
        super(message);
    }
}
