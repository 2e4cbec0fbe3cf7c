package dev.fanfleet.testkit;

import dev.fanfleet.testkit.internal.service.RequestLogEntry;
import java.time.Instant;
import java.util.Optional;

/** A request that the {@link OciSimulator} received. Immutable. */
public final class SimulatedRequest {
    private final RequestLogEntry entry;

    SimulatedRequest(RequestLogEntry entry) {
        this.entry = entry;
    }

    /** When it was served, on the simulator's clock. */
    public Instant time() {
        return entry.time();
    }

    /** Its name in Oracle's API reference, such as {@code AttachVolume}, or {@code Unknown}. */
    public String operation() {
        return entry.operation();
    }

    /** The HTTP method. */
    public String method() {
        return entry.request().method();
    }

    /** The path and query. */
    public String target() {
        return entry.request().target();
    }

    /** The JSON that was sent, or an empty string. */
    public String body() {
        return entry.request().body();
    }

    /** The {@code opc-retry-token} header. */
    public Optional<String> retryToken() {
        return entry.request().header("opc-retry-token");
    }

    /** The status of the answer, or 0 if the connection was dropped. */
    public int status() {
        return entry.status();
    }

    /** Whether it asked for a change, whatever the answer was. */
    public boolean changing() {
        return !method().equals("GET");
    }

    /** A line for messages. */
    @Override
    public String toString() {
        return operation() + " " + target() + " -> " + status();
    }
}
