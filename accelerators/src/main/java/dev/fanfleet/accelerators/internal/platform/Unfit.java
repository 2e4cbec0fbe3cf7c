package dev.fanfleet.accelerators.internal.platform;

/** Enough devices fit one by one, but not together. The chooser turns this into the full refusal. */
public final class Unfit extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public Unfit(String reason) {
        super(reason, null, false, false);
    }
}
