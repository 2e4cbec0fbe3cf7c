package dev.fanfleet.oci.storage.internal.cloud;

import dev.fanfleet.oci.storage.OciException;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** Requests about service limits and quotas. A share can do without the answers, so they are not waited for long. */
public final class Limits {
    static final Duration PATIENCE = Duration.ofSeconds(5);

    private final Requests requests;
    private final LimitsClient client;

    Limits(Requests requests, LimitsClient client) {
        this.requests = requests;
        this.client = client;
    }

    /** What is left for a compartment. If OCI does not say how many gigabytes, {@code unanswered} is told why. */
    public Capacity capacity(String compartmentId, String domain, Consumer<String> unanswered) {
        OptionalLong gigabytes = available("total-storage-gb", compartmentId, domain, unanswered);
        // Oracle does not document that this limit can be asked for, so no answer is no cause for a warning.
        return gigabytes.isEmpty()
                ? Capacity.UNKNOWN
                : new Capacity(gigabytes, available("volume-count", compartmentId, domain, reason -> {}));
    }

    private OptionalLong available(String limit, String compartmentId, String domain, Consumer<String> unanswered) {
        RequestDescription action =
                RequestDescription.reading("read the limit " + limit + " in " + domain, "read resource-availability");
        try {
            OptionalLong left =
                    requests.readWithin(PATIENCE, action, () -> client.available(limit, compartmentId, domain));
            if (left.isEmpty()) {
                unanswered.accept("OCI gave no figure for the limit " + limit + ".");
            }
            return left;
        } catch (OciException e) {
            unanswered.accept(String.valueOf(e.getMessage()));
            return OptionalLong.empty();
        }
    }
}
