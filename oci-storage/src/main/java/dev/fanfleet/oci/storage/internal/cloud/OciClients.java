package dev.fanfleet.oci.storage.internal.cloud;

import com.oracle.bmc.ClientConfiguration;
import com.oracle.bmc.common.ClientBuilderBase;
import com.oracle.bmc.core.BlockstorageClient;
import com.oracle.bmc.core.ComputeClient;
import com.oracle.bmc.core.ComputeManagementClient;
import com.oracle.bmc.core.VirtualNetworkClient;
import com.oracle.bmc.http.client.jersey3.Jersey3ClientProperties;
import com.oracle.bmc.http.client.jersey3.Jersey3HttpProvider;
import com.oracle.bmc.retrier.RetryConfiguration;
import com.oracle.bmc.util.CircuitBreakerUtils;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.oci.storage.OciException;
import java.time.Duration;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;

/**
 * The OCI SDK's clients. Calls block, are thread-safe, and survive throttling, server errors and lost replies. A refusal is an
 * {@link OciException}; a change that never got an answer is an {@link OutcomeUnknownException}.
 */
public final class OciClients implements AutoCloseable {
    /** {@code transport} adjusts each SDK client before it is built, as by giving it an endpoint. Closing the clients closes {@code credentials}. */
    public record Options(
            Credentials credentials,
            Consumer<ClientBuilderBase<?, ?>> transport,
            int requestsPerSecond,
            int parallelism,
            Duration retryLimit,
            Duration throttledRetryLimit,
            Timekeeper time,
            Random random) {
        /** These options, with a further adjustment of each client. */
        public Options andThen(Consumer<ClientBuilderBase<?, ?>> more) {
            return new Options(
                    credentials,
                    transport.andThen(more),
                    requestsPerSecond,
                    parallelism,
                    retryLimit,
                    throttledRetryLimit,
                    time,
                    random);
        }
    }

    private final Credentials credentials;
    private final Requests requests;
    private final BlockstorageClient storage;
    private final ComputeClient compute;
    private final ComputeManagementClient management;
    private final VirtualNetworkClient network;
    private final LimitsClient limits;

    public OciClients(Options options) {
        this.credentials = options.credentials();
        this.requests = new Requests(options);
        this.storage = client(BlockstorageClient.builder(), options);
        this.compute = client(ComputeClient.builder(), options);
        this.management = client(ComputeManagementClient.builder(), options);
        // The warning is about calls that return streams, and none is made.
        this.network = client(VirtualNetworkClient.builder().isStreamWarningEnabled(false), options);
        int patience = (int) Limits.PATIENCE.toMillis();
        this.limits = client(
                new LimitsClient.Builder(),
                options,
                ClientConfiguration.builder().connectionTimeoutMillis(patience).readTimeoutMillis(patience));
    }

    private static <C> C client(ClientBuilderBase<?, C> builder, Options options) {
        return client(builder, options, ClientConfiguration.builder());
    }

    private static <C> C client(
            ClientBuilderBase<?, C> builder, Options options, ClientConfiguration.ClientConfigurationBuilder timeouts) {
        // The SDK's own retries would multiply ours, and its circuit breaker would reject clean-up calls.
        builder.configuration(timeouts.retryConfiguration(RetryConfiguration.NO_RETRY_CONFIGURATION)
                .circuitBreakerConfiguration(CircuitBreakerUtils.getNoCircuitBreakerConfiguration())
                .build());
        builder.httpProvider(Jersey3HttpProvider.getInstance());
        builder.additionalClientConfigurator(
                http -> http.property(Jersey3ClientProperties.EXECUTOR_SERVICE_PROVIDER, new CallerRuns()));
        options.transport().accept(builder);
        return builder.build(options.credentials().provider());
    }

    /** Where requests about volumes go. Empty if neither a region nor an endpoint is known. */
    public Optional<String> endpoint() {
        return Optional.ofNullable(storage.getEndpoint());
    }

    public Volumes volumes() {
        return new Volumes(requests, storage);
    }

    public Backups backups() {
        return new Backups(requests, storage);
    }

    public Attachments attachments() {
        return new Attachments(requests, compute);
    }

    public Instances instances() {
        return new Instances(requests, compute, management);
    }

    public Limits limits() {
        return new Limits(requests, limits);
    }

    Networks networks() {
        return new Networks(requests, compute, network);
    }

    /** A retry token for one intended creation. */
    public String newToken() {
        return requests.newToken();
    }

    /** How long so many requests take at the highest rate allowed. */
    public Duration timeToSend(int count) {
        return requests.timeToSend(count);
    }

    /** How long to pause after so many refusals. */
    public Duration backoff(int attempt) {
        return requests.backoff(attempt);
    }

    @Override
    public void close() {
        storage.close();
        compute.close();
        management.close();
        network.close();
        limits.close();
        credentials.close();
    }
}
