package dev.fanfleet.oci.storage.internal.signin;

import com.oracle.bmc.Region;
import com.oracle.bmc.auth.AbstractAuthenticationDetailsProvider;
import com.oracle.bmc.auth.SessionTokenAuthenticationDetailsProvider;
import dev.fanfleet.oci.storage.internal.cloud.Credentials;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Signs with the token of {@code oci session authenticate}, and takes a newer one as soon as its file has it. */
record Session(
        AbstractAuthenticationDetailsProvider provider, Optional<String> region, String remedy, SessionRenewer renewer)
        implements Credentials {
    static final String FILE = "security_token_file";

    static Session open(Profile profile, SignIn signIn) {
        String signInAgain = "Run `oci session authenticate --profile-name " + profile.name() + "`.";
        TokenFile file = new TokenFile(profile.path(FILE));
        SessionToken token = file.token()
                .flatMap(SessionToken::parse)
                .orElseThrow(() -> profile.refusal(
                        "its " + profile.describe(FILE) + " cannot be read, or holds no token. " + signInAgain, null));
        if (token.expires().isBefore(Instant.now())) {
            throw profile.refusal("its session expired at " + token.expires() + ". " + signInAgain, null);
        }
        SessionTokenAuthenticationDetailsProvider source = source(profile, new KeyFile(profile, signIn), token);
        TokenProvider provider =
                new TokenProvider(source, () -> file.token().ifPresent(source::setSessionToken), List.of());
        String authService =
                signIn.endpoint != null ? signIn.endpoint : SessionRenewer.authService(profile.require("region"));
        return new Session(
                provider,
                profile.get("region"),
                "The session has ended, or this machine's clock is over 5 minutes off. " + signInAgain
                        + " The next call takes the new token.",
                new SessionRenewer(file, provider, authService, signIn));
    }

    private static SessionTokenAuthenticationDetailsProvider source(Profile profile, KeyFile key, SessionToken token) {
        try {
            return SessionTokenAuthenticationDetailsProvider.builder()
                    .disableScheduledRefresh()
                    .region(Region.US_ASHBURN_1) // demanded, but used only by that refresh
                    .tenantId(profile.get("tenancy").orElse(""))
                    .privateKeyFilePath(key.path.toString())
                    .passPhrase(key.passphrase)
                    .sessionToken(token.text())
                    .build();
        } catch (IOException e) {
            throw profile.refusal(String.valueOf(e.getMessage()), e);
        }
    }

    @Override
    public boolean discardToken() {
        return true; // the file is read at each request
    }

    @Override
    public void close() {
        renewer.close();
    }
}
