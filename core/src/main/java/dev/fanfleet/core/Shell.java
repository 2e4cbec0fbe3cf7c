package dev.fanfleet.core;

import dev.fanfleet.core.internal.process.LocalShell;

/**
 * Runs commands on one host. Get one from {@link #local()} or {@link Ssh#open()}, or implement it for another
 * transport. Implementations must be safe for use by several threads at once.
 *
 * <p>Fanfleet never closes a shell that is passed to it, only those that it asks a factory for.
 */
@FunctionalInterface
public interface Shell extends AutoCloseable {
    /**
     * This machine, with this process's user, environment and working directory. Needs {@code sh}, and need not be
     * closed.
     */
    static Shell local() {
        return new LocalShell();
    }

    /**
     * Runs a command to its end. Any exit code is a result, not an error; a program that is not found gives 127.
     *
     * @throws HostUnreachableException if the command could not be started
     * @throws CommandTimeoutException if it ran past its limit; it and its children are ended
     * @throws OutcomeUnknownException if contact was lost while it ran
     * @throws OperationInterruptedException if the thread is interrupted; the command and its children are ended
     */
    CommandResult run(Command command);

    /** What messages and reports call this host. Defaults to {@code toString()}. */
    default String name() {
        return toString();
    }

    /** Frees the connection, if there is one. May be called twice, and on an interrupted thread. */
    @Override
    default void close() {}
}
