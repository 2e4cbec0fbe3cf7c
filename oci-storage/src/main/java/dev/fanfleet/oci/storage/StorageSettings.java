package dev.fanfleet.oci.storage;

import com.oracle.bmc.auth.AbstractAuthenticationDetailsProvider;
import com.oracle.bmc.auth.ConfigFileAuthenticationDetailsProvider;
import com.oracle.bmc.common.ClientBuilderBase;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Listener;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.oci.storage.internal.cloud.ConfigProfile;
import dev.fanfleet.oci.storage.internal.cloud.OciClients;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.LinkedHashSet;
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

    @Nullable
    Path configFile;

    @Nullable
    String profile;

    @Nullable
    AbstractAuthenticationDetailsProvider credentials;

    @Nullable
    Function<Node, Shell> nodeShells;

    Consumer<ClientBuilderBase<?, ?>> transport = client -> {};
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
        if (credentials != null && (configFile != null || profile != null)) {
            throw new InvalidValueException("credentials cannot be combined with configFile or profile");
        }
        Events events = new Events(listener);
        OciClients cloud = cloud(credentials != null ? credentials : readConfigFile(events));
        int size = parallelism;
        IntFunction<ExecutorService> threads = pool;
        return new StorageServices(
                cloud,
                time,
                events,
                waitLimit,
                Optional.ofNullable(nodeShells)
                        .map(shells -> instance ->
                                shells.apply(Node.of(instance, cloud.instances().addresses(instance)))),
                new LinkedHashSet<>(compartments),
                settleTime,
                size,
                () -> threads.apply(size));
    }

    private OciClients cloud(AbstractAuthenticationDetailsProvider provider) {
        try {
            return new OciClients(new OciClients.Options(
                    provider,
                    transport,
                    requestsPerSecond,
                    parallelism,
                    retryLimit,
                    throttledRetryLimit,
                    time,
                    random));
        } catch (RuntimeException e) {
            throw new FanfleetException("Cannot use the OCI credentials: " + reason(e), e);
        }
    }

    private AbstractAuthenticationDetailsProvider readConfigFile(Events events) {
        Path file = configFile != null ? configFile : Path.of(System.getProperty("user.home"), ".oci", "config");
        String section = profile != null ? profile : ConfigProfile.DEFAULT;
        try {
            return new ConfigFileAuthenticationDetailsProvider(
                    ConfigProfile.read(file, section, warning -> events.warning("credentials", warning)));
        } catch (IOException | RuntimeException e) {
            throw new FanfleetException(
                    "Cannot read profile " + MessageText.quoted(section) + " of the OCI configuration file "
                            + MessageText.quoted(file.toString()) + ": " + reason(e)
                            + ". Run `oci setup config`, or name another file or profile.",
                    e);
        }
    }

    private static String reason(Exception e) {
        return MessageText.visible(String.valueOf(e.getMessage()));
    }
}
