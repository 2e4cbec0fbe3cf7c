package dev.fanfleet.core.internal.time;

import dev.fanfleet.core.OperationInterruptedException;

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

    /** Runs brief work that is safe to repeat, starting again after each interrupt. Then restores the interrupt flag. */
    public static void deferUntilDone(Runnable work) {
        deferDuring(() -> {
            try {
                work.run();
            } catch (OperationInterruptedException e) {
                deferUntilDone(work);
            }
        });
    }
}
