package dev.fanfleet.oci.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.oracle.bmc.auth.InstancePrincipalsAuthenticationDetailsProvider.InstancePrincipalsAuthenticationDetailsProviderBuilder;
import com.oracle.bmc.auth.SessionKeySupplier;
import com.oracle.bmc.auth.internal.FederationClient;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.fanfleet.testkit.internal.wire.JsonObject;
import java.io.IOException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.PublicKey;
import java.security.Signature;
import java.security.interfaces.RSAPublicKey;
import java.security.spec.X509EncodedKeySpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Stands in, on loopback, for the metadata service, the auth service, a proxy and GetVolume. It answers GetVolume only if
 * the request is signed by a key that it knows, and names the volume after the signer.
 */
final class AuthStandIn implements AutoCloseable {
    static final String VOLUME = "ocid1.volume.oc1.phx.a";

    /** The keys that may sign, by key id. */
    final Map<String, PublicKey> keys = new ConcurrentHashMap<>();

    /** Each request's target as it was sent, which is a whole address if it was meant for a proxy. */
    final List<String> targets = new CopyOnWriteArrayList<>();

    final AtomicInteger authFailures = new AtomicInteger();
    final AtomicInteger lostReplies = new AtomicInteger();
    volatile Duration principalLifetime = Duration.ofMinutes(20);
    volatile String proxyLogin = "";
    volatile Runnable beforeRenewal = () -> {};

    private final HttpServer server;
    private final String certificate;
    private final KeyPair instanceKey;

    AuthStandIn(String certificate, KeyPair instanceKey) throws IOException {
        this.certificate = certificate;
        this.instanceKey = instanceKey;
        server = HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 100);
        server.createContext("/", exchange -> {
            try (exchange) {
                serve(exchange);
            } catch (GeneralSecurityException e) {
                throw new IOException(e);
            }
        });
        server.start();
    }

    URI uri() {
        return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    }

    /** The SDK's builder, with both of its addresses fixed to this server whatever the environment or the region is. */
    InstancePrincipalsAuthenticationDetailsProviderBuilder instancePrincipal() {
        return new InstancePrincipalsAuthenticationDetailsProviderBuilder() {
            @Override
            public String getMetadataBaseUrl() {
                return uri() + "/opc/v2/";
            }

            @Override
            protected FederationClient createFederationClient(SessionKeySupplier sessionKeys) {
                federationEndpoint(uri().toString());
                return super.createFederationClient(sessionKeys);
            }
        };
    }

    /** Issues a token for this key, with so much of an hour's life left. */
    String token(PublicKey key, Duration left) {
        RSAPublicKey rsa = (RSAPublicKey) key;
        JsonObject jwk = new JsonObject()
                .put("kty", "RSA")
                .put("kid", "test")
                .put("n", url(rsa.getModulus()))
                .put("e", url(rsa.getPublicExponent()));
        long expires = Instant.now().plus(left).getEpochSecond();
        JsonObject claims =
                new JsonObject().put("iat", expires - 3600).put("exp", expires).put("jwk", jwk.toString());
        String token =
                url("{}".getBytes(UTF_8)) + "." + url(claims.toString().getBytes(UTF_8)) + "." + UUID.randomUUID();
        if (!left.isNegative()) {
            keys.put("ST$" + token, key);
        }
        return token;
    }

    long requests(String part) {
        return targets.stream().filter(target -> target.contains(part)).count();
    }

    static String pem(String label, byte[] content) {
        return "-----BEGIN " + label + "-----\n"
                + Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content) + "\n-----END " + label
                + "-----\n";
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void serve(HttpExchange exchange) throws IOException, GeneralSecurityException {
        targets.add(exchange.getRequestURI().toString());
        String path = exchange.getRequestURI().getPath();
        String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        String login = "Basic " + Base64.getEncoder().encodeToString(proxyLogin.getBytes(UTF_8));
        if (!proxyLogin.isEmpty() && !login.equals(header(exchange, "proxy-authorization"))) {
            exchange.getResponseHeaders().add("Proxy-Authenticate", "Basic realm=\"proxy\"");
            answer(exchange, 407, "{}");
        } else if (path.startsWith("/opc/v2/")) {
            String key = pem("PRIVATE KEY", instanceKey.getPrivate().getEncoded());
            answer(exchange, 200, path.endsWith("region") ? "fra" : path.endsWith("key.pem") ? key : certificate);
        } else if (path.startsWith("/v1/") && authFailures.getAndDecrement() > 0) {
            refuse(exchange);
        } else {
            serveSigned(exchange, path, body);
        }
    }

    private void serveSigned(HttpExchange exchange, String path, String body)
            throws IOException, GeneralSecurityException {
        Map<String, String> signature = new HashMap<>();
        Pattern.compile("(\\w+)=\"([^\"]*)\"")
                .matcher(header(exchange, "authorization"))
                .results()
                .forEach(found -> signature.put(found.group(1), found.group(2)));
        String keyId = signature.get("keyId");
        PublicKey key = path.equals("/v1/x509") ? instanceKey.getPublic() : keys.get(keyId);
        if (key == null || !verifies(exchange, signature, key)) {
            refuse(exchange);
        } else if (path.equals("/v1/x509")) {
            byte[] encoded = Base64.getDecoder().decode(JsonObject.parse(body).required("publicKey"));
            issue(
                    exchange,
                    KeyFactory.getInstance("RSA").generatePublic(new X509EncodedKeySpec(encoded)),
                    principalLifetime);
        } else if (path.equals("/v1/authentication/refresh")
                && keyId.equals("ST$" + JsonObject.parse(body).required("currentToken"))) {
            beforeRenewal.run();
            issue(exchange, key, Duration.ofHours(1));
        } else if (lostReplies.getAndDecrement() <= 0) {
            String user = signature.get("headers").contains("opc-obo-token")
                    ? " for " + header(exchange, "opc-obo-token")
                    : "";
            JsonObject volume = new JsonObject()
                    .put("id", VOLUME)
                    .put("displayName", keyId + user)
                    .put("compartmentId", "ocid1.compartment.oc1..a")
                    .put("availabilityDomain", "Simu:PHX-AD-1")
                    .put("sizeInGBs", 50)
                    .put("timeCreated", "2030-01-01T00:00:00.000Z");
            answer(exchange, 200, volume.toString());
        }
    }

    private static boolean verifies(HttpExchange exchange, Map<String, String> signature, PublicKey key)
            throws GeneralSecurityException {
        String target = exchange.getRequestMethod().toLowerCase(Locale.ROOT) + " "
                + exchange.getRequestURI().getRawPath();
        String text = Stream.of(signature.get("headers").split(" "))
                .map(name -> name + ": " + (name.equals("(request-target)") ? target : header(exchange, name)))
                .collect(Collectors.joining("\n"));
        Signature verifier = Signature.getInstance("SHA256withRSA");
        verifier.initVerify(key);
        verifier.update(text.getBytes(UTF_8));
        return verifier.verify(Base64.getDecoder().decode(signature.get("signature")));
    }

    private void issue(HttpExchange exchange, PublicKey key, Duration life) throws IOException {
        answer(exchange, 200, new JsonObject().put("token", token(key, life)).toString());
    }

    private static void refuse(HttpExchange exchange) throws IOException {
        answer(exchange, 401, "{\"code\":\"NotAuthenticated\",\"message\":\"Not properly signed\"}");
    }

    private static void answer(HttpExchange exchange, int status, String body) throws IOException {
        byte[] bytes = body.getBytes(UTF_8);
        exchange.getResponseHeaders().add("Content-Type", "application/json");
        exchange.sendResponseHeaders(status, bytes.length);
        exchange.getResponseBody().write(bytes);
    }

    private static String header(HttpExchange exchange, String name) {
        return Objects.toString(exchange.getRequestHeaders().getFirst(name), "");
    }

    private static String url(BigInteger number) {
        return url(number.toByteArray());
    }

    private static String url(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
