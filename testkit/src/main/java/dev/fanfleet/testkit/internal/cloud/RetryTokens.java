package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.Quirk;
import dev.fanfleet.testkit.internal.wire.ParsedRequest;
import dev.fanfleet.testkit.internal.wire.Request;
import dev.fanfleet.testkit.internal.wire.ServiceError;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Implements {@code opc-retry-token}: a repeated create request returns the resource that the first one created. */
public final class RetryTokens {
    private static final Duration LIFETIME = Duration.ofHours(24);
    private static final int LONGEST = 64;

    private record Use(Instant time, String body, ResourceModel made) {}

    private final CloudModel cloud;
    private final Map<String, Use> uses = new HashMap<>();

    RetryTokens(CloudModel cloud) {
        this.cloud = cloud;
    }

    public ResourceModel once(String operation, ParsedRequest call, Supplier<ResourceModel> create) {
        Request request = call.request();
        String token = request.header("opc-retry-token").orElse(null);
        if (token == null) {
            return create.get();
        }
        if (token.isEmpty() || token.length() > LONGEST) {
            throw ServiceError.invalid("opc-retry-token must have from 1 to 64 characters");
        }
        String key = operation + " " + token;
        Use earlier = uses.get(key);
        if (earlier == null || !cloud.now().isBefore(earlier.time().plus(LIFETIME))) {
            ResourceModel made = create.get();
            uses.put(key, new Use(cloud.now(), request.body(), made));
            return made;
        }
        if (!earlier.made().isAlive()
                || Set.of("TERMINATING", "DETACHING").contains(earlier.made().state())) {
            throw new ServiceError(409, "InvalidatedRetryToken", "What this retry token created has been removed");
        }
        if (cloud.has(Quirk.RETRY_TOKEN_BOUND_TO_BODY) && !earlier.body().equals(request.body())) {
            throw new ServiceError(409, "InvalidatedRetryToken", "This retry token was used for a different request");
        }
        return earlier.made();
    }
}
