package dev.fanfleet.oci.storage.internal.signin;

import com.oracle.bmc.http.ClientConfigurator;
import com.oracle.bmc.http.Priorities;
import com.oracle.bmc.http.client.HttpClientBuilder;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Lets a principal act for a user, as in Cloud Shell. The SDK's own filter would keep the first token for good. */
record DelegationToken(Supplier<Optional<String>> token) implements ClientConfigurator {
    static final String FILE = "delegation_token_file";

    /** Empty if the profile has none. */
    static List<ClientConfigurator> of(Profile profile, SignIn signIn) {
        if (profile.has("delegation_token")) {
            return List.of(new DelegationToken(() -> profile.get("delegation_token")));
        }
        if (!profile.has(FILE)) {
            return List.of();
        }
        TokenFile file = new TokenFile(profile.path(FILE));
        if (file.token().isEmpty()) {
            String problem = profile.describe(FILE) + " is empty or cannot be read";
            if (!profile.has("authentication_type")) {
                throw profile.refusal("its " + problem + ".", null);
            }
            signIn.warn("The " + problem + ", so requests are made as the principal and not for a user.");
        }
        return List.of(new DelegationToken(file::token));
    }

    @Override
    public void customizeClient(HttpClientBuilder builder) {
        // Before the signature, which covers this header.
        builder.registerRequestInterceptor(
                Priorities.AUTHENTICATION - 1,
                request -> token.get().ifPresent(text -> request.header("opc-obo-token", text)));
    }
}
