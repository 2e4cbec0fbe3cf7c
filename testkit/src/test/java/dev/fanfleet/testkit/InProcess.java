package dev.fanfleet.testkit;

import dev.fanfleet.testkit.internal.service.RestService;

/** A simulator without HTTP or signatures, for this project's own tests that need thousands of them. */
public final class InProcess {
    private InProcess() {}

    /** Costs microseconds. It has no endpoint or config file: send requests to its {@link #service}. */
    public static OciSimulator simulator(OciSimulator.Builder builder) {
        return builder.withoutEndpoint();
    }

    /** The REST API of any simulator as a method call. */
    public static RestService service(OciSimulator simulator) {
        return simulator.service();
    }
}
