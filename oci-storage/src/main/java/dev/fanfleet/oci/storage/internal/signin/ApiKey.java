package dev.fanfleet.oci.storage.internal.signin;

import com.oracle.bmc.auth.SimpleAuthenticationDetailsProvider;
import com.oracle.bmc.auth.SimplePrivateKeySupplier;
import dev.fanfleet.oci.storage.internal.cloud.Credentials;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Signs with a user's API key. */
record ApiKey(SimpleAuthenticationDetailsProvider provider, Optional<String> region, String remedy)
        implements Credentials {
    static ApiKey of(Profile profile, SignIn signIn) {
        List<String> missing = Stream.of("user", "tenancy", "fingerprint", "key_file")
                .filter(key -> !profile.has(key))
                .toList();
        if (!missing.isEmpty()) {
            throw profile.refusal(
                    "it sets no " + String.join(", ", missing)
                            + ". Run `oci setup config` or `oci session authenticate`, or name another profile."
                            + SignIn.unknownTypeHint(profile).map(" "::concat).orElse("")
                            + signIn.cliAuthHint(),
                    null);
        }
        KeyFile key = new KeyFile(profile, signIn);
        var provider = SimpleAuthenticationDetailsProvider.builder()
                .userId(profile.require("user"))
                .tenantId(profile.require("tenancy"))
                .fingerprint(profile.require("fingerprint"))
                .privateKeySupplier(new SimplePrivateKeySupplier(key.path.toString()));
        if (key.passphrase != null) {
            provider.passphraseCharacters(key.passphrase.toCharArray());
        }
        String sessionHint = profile.hasOwn(Session.FILE)
                ? " The profile has a user, so its " + Session.FILE
                        + " was not used: remove user to sign with the session."
                : "";
        return new ApiKey(provider.build(), signIn.region(profile), KEY_REMEDY + sessionHint);
    }
}
