package dev.fanfleet.testkit.internal.http;

import com.github.tomakehurst.wiremock.WireMockServer;
import com.github.tomakehurst.wiremock.client.ResponseDefinitionBuilder;
import com.github.tomakehurst.wiremock.core.Options;
import com.github.tomakehurst.wiremock.core.WireMockConfiguration;
import com.github.tomakehurst.wiremock.extension.requestfilter.RequestFilterAction;
import com.github.tomakehurst.wiremock.extension.requestfilter.StubRequestFilterV2;
import com.github.tomakehurst.wiremock.http.Fault;
import com.github.tomakehurst.wiremock.stubbing.ServeEvent;
import dev.fanfleet.testkit.internal.service.RestService;
import dev.fanfleet.testkit.internal.wire.Request;
import dev.fanfleet.testkit.internal.wire.Response;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Serves the simulated REST API over HTTP on a free loopback port. */
public final class HttpEndpoint implements AutoCloseable {
    private static final String LOOPBACK = "127.0.0.1";
    private static final int ACCEPT_QUEUE = 2048;

    private final ThrowawayKey credentials;
    private final WireMockServer server;
    private final URI uri;

    public HttpEndpoint(RestService service) {
        credentials = new ThrowawayKey(service.region().name());
        try {
            server = new WireMockServer(WireMockConfiguration.options()
                    .bindAddress(LOOPBACK)
                    .dynamicPort()
                    .http2PlainDisabled(true)
                    .jettyAcceptQueueSize(ACCEPT_QUEUE)
                    .disableRequestJournal()
                    .stubRequestLoggingDisabled(true)
                    .gzipDisabled(true)
                    .templatingEnabled(false)
                    .useChunkedTransferEncoding(Options.ChunkedEncodingPolicy.NEVER)
                    .extensions(new Bridge(service, new SignatureVerifier(credentials))));
            server.start();
        } catch (RuntimeException e) {
            credentials.close();
            throw e;
        }
        uri = URI.create("http://" + LOOPBACK + ":" + server.port());
    }

    public URI uri() {
        return uri;
    }

    public Path configFile() {
        return credentials.configFile();
    }

    @Override
    public void close() {
        try (credentials) {
            server.stop();
        }
    }

    /** Answers every request before WireMock looks for a stub. */
    private record Bridge(RestService service, SignatureVerifier signatures) implements StubRequestFilterV2 {
        @Override
        public RequestFilterAction filter(com.github.tomakehurst.wiremock.http.Request received, ServeEvent event) {
            Map<String, String> headers = new HashMap<>();
            received.getHeaders().all().forEach(header -> headers.put(header.key(), header.firstValue()));
            String body = new String(received.getBody(), StandardCharsets.UTF_8);
            Request request = new Request(received.getMethod().getName(), received.getUrl(), headers, body);

            Response response = service.request(request, signatures.check(request));

            ResponseDefinitionBuilder answer = new ResponseDefinitionBuilder();
            if (response.isLost()) {
                answer.withFault(Fault.EMPTY_RESPONSE);
            } else {
                answer.withStatus(response.status()).withBody(response.body().getBytes(StandardCharsets.UTF_8));
                response.headers().forEach(answer::withHeader);
            }
            return RequestFilterAction.stopWith(answer.build());
        }

        @Override
        public String getName() {
            return "oci-simulator";
        }
    }
}
