package dev.fanfleet.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.oracle.bmc.auth.ConfigFileAuthenticationDetailsProvider;
import com.oracle.bmc.http.signing.DefaultRequestSigner;
import com.oracle.bmc.http.signing.RequestSigner;
import java.io.IOException;
import java.net.ConnectException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Requests signed by the SDK's signer, then altered. */
@ExtendWith(OciSimulatorExtension.class)
class EndpointTest {
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private static final String BODY = "{\"displayName\":\"a\"}";

    private static OciSimulator simulator;
    private static RequestSigner signer;
    private static URI volume;

    @BeforeAll
    static void sign(OciSimulator shared) throws IOException {
        simulator = shared;
        signer = signer(shared.configFile());
        volume = uri(shared.addVolume());
    }

    @Test
    void aSignedRequestIsServed() throws Exception {
        assertThat(put(volume, headers(signer, Instant.now()), BODY).statusCode())
                .isEqualTo(200);
    }

    @Test
    void anUnsignedRequestIsRefusedAndLogged() throws Exception {
        assertUnauthenticated(put(volume, Map.of(), BODY), "no authorization header");
        assertThat(simulator.requests())
                .last()
                .extracting(SimulatedRequest::status)
                .isEqualTo(401);
    }

    @Test
    void anotherBodyOrTargetIsRefused() throws Exception {
        Map<String, String> headers = headers(signer, Instant.now());

        assertUnauthenticated(put(volume, headers, BODY.replace("\"a\"", "\"b\"")), "digest");
        assertUnauthenticated(put(uri(simulator.addVolume()), headers, BODY), "signature does not match");
    }

    @Test
    void aClockThatIsSixMinutesOffIsRefused() throws Exception {
        assertUnauthenticated(
                put(volume, headers(signer, Instant.now().minus(Duration.ofMinutes(6))), BODY), "5 minutes");
    }

    @Test
    void anotherUserIsRefused(@TempDir Path directory) throws Exception {
        Path config = Files.writeString(
                directory.resolve("config"),
                Files.readString(simulator.configFile()).replace("user.oc1..", "user.oc1..other"));

        assertUnauthenticated(put(volume, headers(signer(config), Instant.now()), BODY), "key is unknown");
    }

    @Test
    void closingFreesThePortAndDeletesTheKeyOnAnInterruptedThreadToo() {
        OciSimulator own = OciSimulator.start();
        Thread.currentThread().interrupt();

        own.close();
        own.close();

        assertThat(Thread.interrupted()).isTrue();
        assertThat(own.configFile().getParent()).doesNotExist();
        assertThatThrownBy(() ->
                        new Socket(own.endpoint().getHost(), own.endpoint().getPort()).close())
                .isInstanceOf(ConnectException.class);
    }

    private static URI uri(String volumeId) {
        return simulator.endpoint().resolve("/20160918/volumes/" + volumeId);
    }

    private static RequestSigner signer(Path config) throws IOException {
        return DefaultRequestSigner.createRequestSigner(
                new ConfigFileAuthenticationDetailsProvider(config.toString(), "DEFAULT"));
    }

    private static Map<String, String> headers(RequestSigner signer, Instant time) {
        String date = DateTimeFormatter.RFC_1123_DATE_TIME.format(time.atOffset(ZoneOffset.UTC));
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        headers.putAll(signer.signRequest(
                volume, "PUT", Map.of("date", List.of(date), "content-type", List.of("application/json")), BODY));
        headers.putAll(Map.of("date", date, "content-type", "application/json"));
        headers.remove("host");
        headers.remove("content-length");
        return headers;
    }

    private static HttpResponse<String> put(URI uri, Map<String, String> headers, String body) throws Exception {
        HttpRequest.Builder request = HttpRequest.newBuilder(uri).PUT(HttpRequest.BodyPublishers.ofString(body));
        headers.forEach(request::header);
        return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    private static void assertUnauthenticated(HttpResponse<String> response, String reason) {
        assertThat(response.statusCode()).isEqualTo(401);
        assertThat(response.body()).contains("NotAuthenticated", reason);
    }
}
