package dev.fanfleet.core.internal.process;

import java.util.List;

/** A way to start the {@link ShellBootstrap}'s bootstrap on some host. */
interface Transport {
    /** What messages call the host. */
    String name();

    /** The local program and arguments that start the bootstrap with this nonce. */
    List<String> bootstrap(String nonce);

    /**
     * Whether the output printed instead of an answer shows a host that is up, but too busy to accept the connection.
     */
    default boolean isBusy(String printed) {
        return false;
    }

    /** What to tell the user when the bootstrap never answered, given what was printed instead. */
    String explain(String printed);
}
