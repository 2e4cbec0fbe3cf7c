package dev.fanfleet.oci.storage;

import com.oracle.bmc.auth.AbstractAuthenticationDetailsProvider;
import com.oracle.bmc.common.ClientBuilderBase;
import com.oracle.bmc.common.RegionalClientBuilder;
import com.oracle.bmc.http.client.ProxyConfiguration;
import com.oracle.bmc.http.client.StandardClientProperties;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Listener;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.oci.storage.internal.cloud.Credentials;
import dev.fanfleet.oci.storage.internal.cloud.OciClients;
import dev.fanfleet.oci.storage.internal.signin.SignIn;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The settings of an {@link OciStorage.Builder}, with their defaults. */
final class StorageSettings {
    final Set<String> compartments = new LinkedHashSet<>();
    final SignIn signIn = new SignIn();

    @Nullable
    AbstractAuthenticationDetailsProvider credentials;

    @Nullable
    Function<Node, Shell> nodeShells;

    Consumer<ClientBuilderBase<?, ?>> transport = client -> {};
    final Map<String, Consumer<ClientBuilderBase<?, ?>>> otherEndpoints = new HashMap<>();
    Listener listener = event -> {};
    Prices prices = Prices.list();
    int requestsPerSecond = 20;
    int parallelism = 32;
    Duration waitLimit = Duration.ofHours(1);
    Duration retryLimit = Duration.ofMinutes(2);
    Duration throttledRetryLimit = Duration.ofMinutes(10);
    Duration settleTime = Duration.ofSeconds(2);
    Timekeeper time = Timekeeper.SYSTEM;
    Random random = new SecureRandom();
    IntFunction<ExecutorService> pool =
            size -> Executors.newFixedThreadPool(size, task -> new Thread(task, "fanfleet-oci"));

    /** Later changes to these settings do not reach the result. */
    StorageServices connect() {
        if (credentials != null && (signIn.configFile != null || signIn.profile != null || signIn.passphrase != null)) {
            throw new InvalidValueException(
                    "credentials cannot be combined with configFile or profile, nor with passphrase");
        }
        Events events = new Events(listener);
        AbstractAuthenticationDetailsProvider given = credentials;
        Credentials signer = given != null
                ? () -> given
                : signIn.credentials(warning -> events.of("credentials").warning("credentials", warning));
        OciClients cloud = cloud(signer);
        int size = parallelism;
        IntFunction<ExecutorService> threads = pool;
        return new StorageServices(
                cloud,
                otherRegions(signer.borrowed()),
                time,
                events,
                prices,
                waitLimit,
                "waitLimit",
                Optional.ofNullable(nodeShells)
                        .map(shells -> (instance, addresses) -> shells.apply(Node.of(instance, addresses))),
                new LinkedHashSet<>(compartments),
                settleTime,
                size,
                () -> threads.apply(size));
    }

    private OciClients cloud(Credentials signer) {
        Optional<String> region = Optional.ofNullable(signIn.region).or(signer::region);
        OciClients cloud;
        try {
            cloud = clients(signer).apply(route(region));
        } catch (RuntimeException e) {
            signer.close();
            throw new FanfleetException(
                    "Cannot use the OCI credentials: " + MessageText.visible(String.valueOf(e.getMessage())), e);
        }
        if (cloud.endpoint().isEmpty()) {
            cloud.close();
            throw new InvalidValueException(
                    "region must be set, as to us-ashburn-1: the profile or credentials name none, and no endpoint is set");
        }
        return cloud;
    }

    private Consumer<ClientBuilderBase<?, ?>> route(Optional<String> region) {
        // Never both: the SDK would let the region override the endpoint.
        String endpoint = signIn.endpoint;
        Consumer<ClientBuilderBase<?, ?>> address = endpoint != null
                ? client -> client.endpoint(endpoint)
                : region.map(StorageSettings::inRegion).orElse(client -> {});
        return address.andThen(transport);
    }

    private Function<String, OciClients> otherRegions(Credentials signer) {
        Function<Consumer<ClientBuilderBase<?, ?>>, OciClients> clients = clients(signer);
        Map<String, Consumer<ClientBuilderBase<?, ?>>> endpoints = Map.copyOf(otherEndpoints);
        boolean redirected = signIn.endpoint != null;
        return region -> {
            // A client that was pointed at a simulator must not reach the real service.
            Require.that(
                    !redirected || endpoints.containsKey(region),
                    "region",
                    region,
                    "must be given an address with endpoint(region, uri), since this OciStorage has an endpoint");
            return clients.apply(endpoints.getOrDefault(region, inRegion(region)));
        };
    }

    private Function<Consumer<ClientBuilderBase<?, ?>>, OciClients> clients(Credentials signer) {
        ProxyConfiguration proxy = signIn.proxy;
        OciClients.Options options = new OciClients.Options(
                signer,
                client -> Optional.ofNullable(proxy)
                        .ifPresent(through -> client.additionalClientConfigurator(
                                http -> http.property(StandardClientProperties.PROXY, through))),
                requestsPerSecond,
                parallelism,
                retryLimit,
                throttledRetryLimit,
                time,
                random);
        return route -> new OciClients(options.andThen(route));
    }

    private static Consumer<ClientBuilderBase<?, ?>> inRegion(String region) {
        return client -> ((RegionalClientBuilder<?, ?>) client).region(checkedRegion(region));
    }

    static String checkedRegion(String region) {
        Require.that(region.matches("[\\w-]{1,63}"), "region", region, "must be an identifier such as us-ashburn-1");
        return region;
    }
}
