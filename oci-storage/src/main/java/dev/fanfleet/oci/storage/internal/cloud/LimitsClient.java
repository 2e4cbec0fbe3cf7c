package dev.fanfleet.oci.storage.internal.cloud;

import com.oracle.bmc.Service;
import com.oracle.bmc.Services;
import com.oracle.bmc.auth.AbstractAuthenticationDetailsProvider;
import com.oracle.bmc.common.RegionalClientBuilder;
import com.oracle.bmc.http.client.Method;
import com.oracle.bmc.http.internal.BaseSyncClient;
import com.oracle.bmc.requests.BmcRequest;
import com.oracle.bmc.responses.BmcResponse;
import com.oracle.bmc.util.CircuitBreakerUtils;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one request that Fanfleet sends to the Limits service, built as the SDK's own clients build theirs. */
final class LimitsClient extends BaseSyncClient {
    private static final Logger log = LoggerFactory.getLogger(LimitsClient.class);

    // The SDK keeps services by name, so this one must differ from that of the SDK's own Limits client.
    private static final Service SERVICE = Services.serviceBuilder()
            .serviceName(LimitsClient.class.getName())
            .serviceEndpointPrefix("")
            .serviceEndpointTemplate("https://limits.{region}.oci.{secondLevelDomain}")
            .build();

    static final class Builder extends RegionalClientBuilder<Builder, LimitsClient> {
        Builder() {
            super(SERVICE);
        }

        @Override
        public LimitsClient build(AbstractAuthenticationDetailsProvider credentials) {
            return new LimitsClient(this, credentials);
        }
    }

    private LimitsClient(Builder builder, AbstractAuthenticationDetailsProvider credentials) {
        super(builder, credentials, CircuitBreakerUtils.getNoCircuitBreakerConfiguration());
    }

    /** How much is left of a Block Volume limit that holds for each availability domain. */
    OptionalLong available(String limit, String compartmentId, String availabilityDomain) {
        Answer answer = new Answer();
        clientCall(new BmcRequest<Void>(), () -> answer)
                .logger(log, "getResourceAvailability")
                .serviceDetails("Limits", "GetResourceAvailability", "")
                .method(Method.GET)
                .basePath("/20190729")
                .appendPathParam("services")
                .appendPathParam("block-storage")
                .appendPathParam("limits")
                .appendPathParam(limit)
                .appendPathParam("resourceAvailability")
                .appendQueryParam("compartmentId", compartmentId)
                .appendQueryParam("availabilityDomain", availabilityDomain)
                .accept("application/json")
                .handleBody(Map.class, (builder, body) -> builder.fields = body)
                .callSync();
        return answer.fields.get("available") instanceof Number left
                ? OptionalLong.of(left.longValue())
                : OptionalLong.empty();
    }

    /** Keeps the body of the response, and drops the rest. */
    private static final class Answer implements BmcResponse.Builder<BmcResponse> {
        Map<?, ?> fields = Map.of();

        @Override
        public Answer __httpStatusCode__(int status) {
            return this;
        }

        @Override
        public Answer headers(Map<String, List<String>> headers) {
            return this;
        }

        @Override
        public Answer copy(BmcResponse response) {
            return this;
        }

        @Override
        public BmcResponse build() {
            return new BmcResponse(200);
        }
    }
}
