package dev.fanfleet.testkit;

import dev.fanfleet.testkit.internal.service.Exchange;
import java.time.Instant;
import java.util.Optional;

/** A request that the {@link OciSimulator} received. Immutable. */
public final class SimulatedRequest {
    private final Exchange exchange;

    SimulatedRequest(Exchange exchange) {
        this.exchange = exchange;
    }

    /** When it was served, on the simulator's clock. */
    public Instant time() {
        return exchange.time();
    }

    /** Its name in Oracle's API reference, such as {@code AttachVolume}, or {@code Unknown}. */
    public String operation() {
        return exchange.operation();
    }

    /** The HTTP method. */
    public String method() {
        return exchange.method();
    }

    /** The path and query. */
    public String target() {
        return exchange.target();
    }

    /** The JSON that was sent, or an empty string. */
    public String body() {
        return exchange.body();
    }

    /** The {@code opc-retry-token} header. */
    public Optional<String> retryToken() {
        return exchange.retryToken();
    }

    /** The status of the answer, or 0 if the connection was dropped. */
    public int status() {
        return exchange.status();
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
