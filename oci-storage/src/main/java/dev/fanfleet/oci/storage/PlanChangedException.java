package dev.fanfleet.oci.storage;

import dev.fanfleet.core.FanfleetException;

/** The plan's {@linkplain MultiattachPlan#fingerprint() fingerprint} no longer holds. Nothing was changed. */
public final class PlanChangedException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    PlanChangedException(String message) {
        super(message);
    }
}
