package dev.fanfleet.oci.storage.internal.signin;

import com.oracle.bmc.auth.InstancePrincipalsAuthenticationDetailsProvider;
import com.oracle.bmc.auth.InstancePrincipalsAuthenticationDetailsProvider.InstancePrincipalsAuthenticationDetailsProviderBuilder;
import com.oracle.bmc.auth.ResourcePrincipalAuthenticationDetailsProvider;
import com.oracle.bmc.http.client.ProxyConfiguration;
import dev.fanfleet.core.internal.text.Invisible;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.oci.storage.internal.cloud.Credentials;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What is known about signing in before the configuration file is read. Not thread-safe. */
public final class SignIn {
    public @Nullable Path configFile;
    public @Nullable String profile;
    public char @Nullable [] passphrase;
    public @Nullable String region;
    public @Nullable String endpoint;
    public @Nullable ProxyConfiguration proxy;

    // Tests replace these.
    public Map<String, String> environment = System.getenv();
    public Path homeFile = Profile.expandHome("~/.oci/config");
    public Duration sessionCheckInterval = Duration.ofMinutes(1);
    public Supplier<InstancePrincipalsAuthenticationDetailsProviderBuilder> instancePrincipal =
            InstancePrincipalsAuthenticationDetailsProvider::builder;
    public Supplier<ResourcePrincipalAuthenticationDetailsProvider> resourcePrincipal =
            () -> ResourcePrincipalAuthenticationDetailsProvider.builder().build();

    Consumer<String> warnings = warning -> {};

    /** The credentials that the profile asks for. Later changes to these settings do not reach them. */
    public Credentials credentials(Consumer<String> warnings) {
        this.warnings = warnings;
        Profile found = ProfileFinder.find(this);
        try {
            return credentials(found);
        } catch (IllegalArgumentException e) { // a value that cannot be a path or part of an address
            throw found.refusal(MessageText.visible(String.valueOf(e.getMessage())), e);
        }
    }

    private Credentials credentials(Profile found) {
        String type = found.get("authentication_type").orElse("");
        if (type.equals("resource_principal")) {
            return Principal.ofResource(found, this);
        }
        boolean delegated = found.has(DelegationToken.FILE) && !found.has("key_file");
        if (type.equals("instance_principal") || delegated) {
            return Principal.ofInstance(found, this);
        }
        unknownTypeHint(found).ifPresent(this::warn);
        // A session may inherit the user of DEFAULT, and a user the session of DEFAULT.
        boolean session =
                found.hasOwn(Session.FILE) ? !found.hasOwn("user") : found.has(Session.FILE) && !found.has("user");
        return session ? Session.open(found, this) : ApiKey.of(found, this);
    }

    Optional<String> region(Profile found) {
        return found.get("region").or(() -> variable("OCI_REGION")).or(() -> variable("OCI_CLI_REGION"));
    }

    Optional<String> variable(String name) {
        return Optional.ofNullable(environment.get(name)).map(Invisible::strip).filter(value -> !value.isEmpty());
    }

    /** Says so if the profile has an {@code authentication_type} that is not known, such as a mistyped one. */
    static Optional<String> unknownTypeHint(Profile found) {
        return found.get("authentication_type")
                .filter(type -> !type.matches("|api_key|security_token"))
                .map(type -> "The profile's authentication_type \"" + MessageText.visible(type)
                        + "\" was not used: the principals are instance_principal and resource_principal.");
    }

    /** For the end of an error: how to get what {@code OCI_CLI_AUTH} gives the CLI. */
    String cliAuthHint() {
        return variable("OCI_CLI_AUTH")
                .filter(type -> type.equals("instance_principal") || type.equals("resource_principal"))
                .map(type -> " OCI_CLI_AUTH is not read: put authentication_type=" + type + " in a profile.")
                .or(() -> variable("OCI_CLI_AUTH")
                        .filter("oke_workload_identity"::equals)
                        .map(type ->
                                " OCI_CLI_AUTH is not read: pass the SDK's workload identity provider to credentials."))
                .orElse("");
    }

    void warn(String warning) {
        warnings.accept(warning);
    }
}
