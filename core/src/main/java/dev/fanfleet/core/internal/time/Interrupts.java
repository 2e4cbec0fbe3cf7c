package dev.fanfleet.core.internal.time;

/** Lets clean-up run on a thread that has been interrupted. */
public final class Interrupts {
    private Interrupts() {}

    /** Runs the work with the interrupt flag cleared, then restores it. A further interrupt still ends the work. */
    public static void deferDuring(Runnable work) {
        boolean interrupted = Thread.interrupted();
        try {
            work.run();
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
