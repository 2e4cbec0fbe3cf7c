package dev.fanfleet.samples.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.json.Json;
import dev.fanfleet.oci.storage.ObstaclesException;
import dev.fanfleet.oci.storage.PlanChangedException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.security.MessageDigest;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Serves a {@link TrainingService} on loopback, to callers that have its token. It takes YAML and answers with JSON. */
public final class HttpApi implements AutoCloseable {
    private static final int LARGEST_BODY = 1 << 20;

    private final TrainingService service;
    private final Supplier<String> metrics;
    private final byte[] authorization;
    private final HttpServer server;
    private final ExecutorService threads = Executors.newCachedThreadPool();

    private record Reply(int status, String type, String body) {
        static Reply of(Object value) {
            return new Reply(200, "application/json", Json.write(value));
        }

        static Reply error(int status, @Nullable String message) {
            return new Reply(status, "application/json", Json.write(Map.of("error", String.valueOf(message))));
        }
    }

    /** Port 0 takes a free one. {@code metrics} gives Prometheus's text format. */
    public HttpApi(TrainingService service, Supplier<String> metrics, int port, String token) throws IOException {
        this.service = service;
        this.metrics = metrics;
        this.authorization = ("Bearer " + token).getBytes(UTF_8);
        this.server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
        server.createContext("/", this::handle);
        server.setExecutor(threads);
        server.start();
    }

    public URI address() {
        return URI.create("http://localhost:" + server.getAddress().getPort());
    }

    private Reply route(String request, byte[] body) throws IOException {
        String last = request.substring(request.lastIndexOf('/') + 1);
        return switch (request.replaceFirst("^(\\w+ /\\w+/).+", "$1*")) {
            case "POST /plan" -> Reply.of(service.plan(body));
            case "POST /apply/*" -> Reply.of(service.apply(body, last));
            case "POST /release" -> Reply.of(service.release(body));
            case "POST /jobs" -> Reply.of(service.submit(body));
            case "GET /jobs/*" ->
                service.status(last).map(Reply::of).orElse(Reply.error(404, "There is no job " + last));
            case "GET /metrics" -> new Reply(200, "text/plain; version=0.0.4", metrics.get());
            default -> Reply.error(404, "There is no " + request);
        };
    }

    private Reply reply(HttpExchange exchange) throws IOException {
        String given = String.valueOf(exchange.getRequestHeaders().getFirst("Authorization"));
        if (!MessageDigest.isEqual(authorization, given.getBytes(UTF_8))) {
            return Reply.error(401, "Send the header Authorization: Bearer TOKEN");
        }
        byte[] body = exchange.getRequestBody().readNBytes(LARGEST_BODY + 1);
        if (body.length > LARGEST_BODY) {
            return Reply.error(413, "The body must be at most 1 MiB");
        }
        try {
            return route(
                    exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath(), body);
        } catch (JsonProcessingException e) {
            return Reply.error(400, e.getOriginalMessage());
        } catch (InvalidValueException | ObstaclesException e) {
            return Reply.error(400, e.getMessage());
        } catch (TrainingService.NotApprovedException | PlanChangedException e) {
            return Reply.error(409, e.getMessage());
        } catch (FanfleetException e) {
            return Reply.error(502, e.getMessage());
        }
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            Reply reply = reply(exchange);
            exchange.getResponseHeaders().set("Content-Type", reply.type());
            exchange.sendResponseHeaders(reply.status(), 0);
            exchange.getResponseBody().write(reply.body().getBytes(UTF_8));
        }
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
