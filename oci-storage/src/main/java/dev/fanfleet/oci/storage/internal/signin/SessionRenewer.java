package dev.fanfleet.oci.storage.internal.signin;

import com.oracle.bmc.Region;
import com.oracle.bmc.Services;
import com.oracle.bmc.auth.BasicAuthenticationDetailsProvider;
import com.oracle.bmc.http.Priorities;
import com.oracle.bmc.http.client.HttpClient;
import com.oracle.bmc.http.client.HttpClientBuilder;
import com.oracle.bmc.http.client.HttpResponse;
import com.oracle.bmc.http.client.Method;
import com.oracle.bmc.http.client.StandardClientProperties;
import com.oracle.bmc.http.client.jersey3.Jersey3ClientProperties;
import com.oracle.bmc.http.client.jersey3.Jersey3HttpProvider;
import com.oracle.bmc.http.internal.AuthnClientFilter;
import com.oracle.bmc.http.signing.DefaultRequestSigner;
import dev.fanfleet.oci.storage.internal.cloud.CallerRuns;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;

/**
 * Renews a session in the background, as {@code oci session refresh} does. A token lasts an hour at most, and a load or a
 * job can go on for longer without any request.
 *
 * <p>The SDK's own schedule knows no proxy and no timeout, stops for good after one failure, and never closes its client.
 */
final class SessionRenewer implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private final TokenFile file;
    private final HttpClient http;
    private final Duration interval;
    private final Consumer<String> warnings;
    private final Thread thread = new Thread(this::run, "fanfleet-oci-session");
    private volatile boolean closed;
    private String warnedAbout = "";

    SessionRenewer(TokenFile file, BasicAuthenticationDetailsProvider provider, String authService, SignIn signIn) {
        HttpClientBuilder builder = Jersey3HttpProvider.getInstance()
                .newBuilder()
                .baseUri(authService)
                .property(StandardClientProperties.CONNECT_TIMEOUT, TIMEOUT)
                .property(StandardClientProperties.READ_TIMEOUT, TIMEOUT)
                .property(Jersey3ClientProperties.EXECUTOR_SERVICE_PROVIDER, new CallerRuns())
                .registerRequestInterceptor(
                        Priorities.AUTHENTICATION,
                        new AuthnClientFilter(DefaultRequestSigner.createRequestSigner(provider), Map.of()));
        if (signIn.proxy != null) {
            builder.property(StandardClientProperties.PROXY, signIn.proxy);
        }
        this.file = file;
        this.http = builder.build();
        this.interval = signIn.sessionCheckInterval;
        this.warnings = signIn.warnings;
        thread.setDaemon(true);
        thread.start();
    }

    static String authService(String region) {
        return Region.formatDefaultRegionEndpoint(
                Services.serviceBuilder()
                        .serviceName("auth")
                        .serviceEndpointPrefix("auth")
                        .build(),
                region);
    }

    private void run() {
        try {
            while (!closed) {
                SessionToken token = file.token().flatMap(SessionToken::parse).orElse(null);
                if (token != null && token.dueForRenewal(Instant.now())) {
                    renew(token);
                }
                Thread.sleep(interval.toMillis());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void renew(SessionToken token) throws InterruptedException {
        try (HttpResponse response = http.createRequest(Method.POST)
                .appendPathPart("v1/authentication/refresh")
                .header("content-type", "application/json")
                .body(Map.of("currentToken", token.text()))
                .execute()
                .toCompletableFuture()
                .get()) {
            Object renewed = response.status() == 200
                    ? response.body(Map.class).toCompletableFuture().get().get("token")
                    : null;
            if (renewed instanceof String text && SessionToken.parse(text).isPresent()) {
                file.replace(token.text(), text);
            } else {
                warnOfEnd(token, "OCI answered " + response.status() + " and gave no token");
            }
        } catch (ExecutionException | RuntimeException e) {
            warnOfEnd(token, String.valueOf(e.getMessage()));
        } catch (IOException e) {
            warn(token, "The session was renewed, but its " + Session.FILE + " could not be rewritten: " + e);
        }
    }

    private void warnOfEnd(SessionToken token, String reason) {
        warn(
                token,
                "Cannot renew the session: " + reason + ". Unless a later try succeeds, it ends at " + token.expires()
                        + ". Run `oci session authenticate` to go on.");
    }

    /** Once for each token. */
    private void warn(SessionToken token, String warning) {
        if (!closed && !warnedAbout.equals(token.text())) {
            warnedAbout = token.text();
            warnings.accept(warning);
        }
    }

    /** Waits for the thread to end, unless a listener calls this on that thread. */
    @Override
    public void close() {
        closed = true;
        thread.interrupt();
        http.close(); // ends a request that is under way
        try {
            if (!thread.equals(Thread.currentThread())) {
                thread.join(TIMEOUT.toMillis());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
