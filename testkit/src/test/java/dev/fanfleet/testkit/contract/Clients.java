package dev.fanfleet.testkit.contract;

import com.oracle.bmc.ClientConfiguration;
import com.oracle.bmc.auth.ConfigFileAuthenticationDetailsProvider;
import com.oracle.bmc.common.ClientBuilderBase;
import com.oracle.bmc.core.BlockstorageClient;
import com.oracle.bmc.core.ComputeClient;
import com.oracle.bmc.core.ComputeManagementClient;
import com.oracle.bmc.core.VirtualNetworkClient;
import com.oracle.bmc.retrier.RetryConfiguration;
import com.oracle.bmc.util.CircuitBreakerUtils;
import dev.fanfleet.testkit.OciSimulator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Optional;

/** The real SDK's clients, with its retries and circuit breaker off so that each call is one request. */
public record Clients(
        BlockstorageClient storage, ComputeClient compute, ComputeManagementClient groups, VirtualNetworkClient network)
        implements AutoCloseable {
    public static Clients of(OciSimulator simulator) {
        return of(simulator.configFile(), "DEFAULT", Optional.of(simulator.endpoint()));
    }

    static Clients of(Path configFile, String profile, Optional<URI> endpoint) {
        try {
            var credentials = new ConfigFileAuthenticationDetailsProvider(configFile.toString(), profile);
            return new Clients(
                    plain(BlockstorageClient.builder(), endpoint).build(credentials),
                    plain(ComputeClient.builder(), endpoint).build(credentials),
                    plain(ComputeManagementClient.builder(), endpoint).build(credentials),
                    plain(VirtualNetworkClient.builder(), endpoint).build(credentials));
        } catch (IOException e) {
            throw new UncheckedIOException("Could not read " + configFile, e);
        }
    }

    private static <B extends ClientBuilderBase<B, ?>> B plain(B builder, Optional<URI> endpoint) {
        endpoint.ifPresent(uri -> builder.endpoint(uri.toString()));
        return builder.configuration(ClientConfiguration.builder()
                .retryConfiguration(RetryConfiguration.NO_RETRY_CONFIGURATION)
                .circuitBreakerConfiguration(CircuitBreakerUtils.getNoCircuitBreakerConfiguration())
                .build());
    }

    @Override
    public void close() {
        storage.close();
        compute.close();
        groups.close();
        network.close();
    }
}
