package dev.fanfleet.oci.storage.internal.signin;

import com.oracle.bmc.Region;
import com.oracle.bmc.auth.AbstractAuthenticationDetailsProvider;
import com.oracle.bmc.auth.AbstractRequestingAuthenticationDetailsProvider;
import com.oracle.bmc.auth.RefreshableOnNotAuthenticatedProvider;
import com.oracle.bmc.auth.RegionProvider;
import com.oracle.bmc.auth.internal.FederationClient;
import com.oracle.bmc.http.ClientConfigurator;
import com.oracle.bmc.http.client.HttpClient;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.oci.storage.internal.cloud.Credentials;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Signs as the instance or other resource that this program runs on. The SDK fetches a new token when one expires. */
final class Principal implements Credentials {
    private static final Logger log = LoggerFactory.getLogger(Principal.class);
    private static final int METADATA_RETRIES = 3;
    private static final int METADATA_CONNECT_MILLIS = 5000;

    private final AbstractRequestingAuthenticationDetailsProvider source;
    private final TokenProvider provider;
    private final Optional<String> region;
    private final boolean delegated;
    private final AtomicBoolean refused = new AtomicBoolean();

    private <
                    P extends
                            AbstractRequestingAuthenticationDetailsProvider & RegionProvider
                                    & RefreshableOnNotAuthenticatedProvider<String>>
            Principal(P source, Optional<String> region, List<ClientConfigurator> delegation) {
        this.source = source;
        this.region = region.or(() -> Optional.ofNullable(source.getRegion()).map(Region::getRegionId));
        this.delegated = !delegation.isEmpty();
        Runnable update = () -> {
            if (refused.getAndSet(false)) {
                source.refresh();
            }
        };
        this.provider = new TokenProvider(source, update, delegation);
    }

    static Principal ofInstance(Profile profile, SignIn signIn) {
        List<ClientConfigurator> delegation = DelegationToken.of(profile, signIn);
        // By default the SDK tries for many minutes on a machine that has no metadata service.
        var builder = signIn.instancePrincipal
                .get()
                .detectEndpointRetries(METADATA_RETRIES)
                .timeoutForEachRetry(METADATA_CONNECT_MILLIS);
        return signedIn(
                profile,
                signIn,
                "an instance principal, which only an OCI instance or Cloud Shell has",
                () -> new Principal(builder.build(), signIn.region(profile), delegation));
    }

    static Principal ofResource(Profile profile, SignIn signIn) {
        List<ClientConfigurator> delegation = DelegationToken.of(profile, signIn);
        return signedIn(
                profile,
                signIn,
                "a resource principal, which only services such as Functions and Data Science give",
                () -> new Principal(signIn.resourcePrincipal.get(), signIn.region(profile), delegation));
    }

    /** Fetches the first token, so that a failure shows before any work has begun. */
    private static Principal signedIn(Profile profile, SignIn signIn, String kind, Supplier<Principal> build) {
        Principal principal = null;
        try {
            principal = build.get();
            principal.provider.getKeyId();
            return principal;
        } catch (RuntimeException e) {
            if (principal != null) {
                principal.close();
            }
            throw failure(profile, signIn, kind, e);
        }
    }

    private static FanfleetException failure(Profile profile, SignIn signIn, String kind, RuntimeException e) {
        if (Thread.currentThread().isInterrupted()) {
            return new OperationInterruptedException("Interrupted while signing in", e);
        }
        String said = String.valueOf(e.getMessage());
        // One of the SDK's errors quotes this passphrase.
        String safe = signIn.variable("OCI_RESOURCE_PRINCIPAL_PRIVATE_PEM_PASSPHRASE")
                .map(secret -> said.replace(secret, "<passphrase>"))
                .orElse(said);
        String reason = MessageText.visible(safe.lines().findFirst().orElse(""));
        return profile.refusal("it asks for " + kind + ", and got no token: " + reason, safe.equals(said) ? e : null);
    }

    @Override
    public AbstractAuthenticationDetailsProvider provider() {
        return provider;
    }

    @Override
    public Optional<String> region() {
        return region;
    }

    @Override
    public boolean discardToken() {
        refused.set(true);
        return true;
    }

    @Override
    public String remedy() {
        return "A new token of the principal was refused too. Check that this machine's clock is right within 5 minutes"
                + (delegated ? ", and that the delegation token has not expired." : ".");
    }

    @Override
    public void close() {
        closeHttpClients(source);
    }

    /** The SDK's principal providers cannot be closed, and each of their private HTTP clients keeps threads alive. */
    private static void closeHttpClients(@Nullable Object owner) {
        if (owner instanceof HttpClient client) {
            client.close();
        } else if (owner instanceof FederationClient
                || owner instanceof AbstractRequestingAuthenticationDetailsProvider) {
            for (Class<?> type = owner.getClass(); type != null; type = type.getSuperclass()) {
                for (Field field : type.getDeclaredFields()) {
                    try {
                        closeHttpClients(field.trySetAccessible() ? field.get(owner) : null);
                    } catch (IllegalAccessException e) {
                        log.debug("Cannot close {}", field, e);
                    }
                }
            }
        }
    }
}
