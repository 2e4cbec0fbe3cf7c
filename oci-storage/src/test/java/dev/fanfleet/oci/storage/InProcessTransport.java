package dev.fanfleet.oci.storage;

import com.oracle.bmc.common.ClientBuilderBase;
import com.oracle.bmc.http.client.HttpClient;
import com.oracle.bmc.http.client.HttpClientBuilder;
import com.oracle.bmc.http.client.HttpProvider;
import com.oracle.bmc.http.client.HttpRequest;
import com.oracle.bmc.http.client.HttpResponse;
import com.oracle.bmc.http.client.Serializer;
import dev.fanfleet.testkit.InProcess;
import dev.fanfleet.testkit.OciSimulator;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Puts the simulator under the real SDK, without sockets or signatures. */
final class InProcessTransport {
    private static final Serializer JSON = Serializer.getDefault();

    /** A request on its way, which a test may look at or change. */
    record Call(
            String method, StringBuilder path, List<String> query, Map<String, String> headers, StringBuilder body) {}

    private InProcessTransport() {}

    static Consumer<ClientBuilderBase<?, ?>> to(OciSimulator simulator, Consumer<Call> tap) {
        HttpClient client = fake(HttpClient.class, (self, method, args) -> switch (method.getName()) {
            case "createRequest" ->
                request(
                        simulator,
                        tap,
                        new Call(
                                args[0].toString(),
                                new StringBuilder(),
                                new ArrayList<>(),
                                new HashMap<>(),
                                new StringBuilder()));
            case "isProcessingException" -> true;
            default -> null;
        });
        HttpClientBuilder builder = fake(
                HttpClientBuilder.class,
                (self, method, args) -> method.getName().equals("build") ? client : self);
        HttpProvider provider = fake(
                HttpProvider.class, (self, method, args) -> method.getName().equals("newBuilder") ? builder : JSON);
        return sdk -> {
            sdk.httpProvider(provider);
            sdk.endpoint("http://127.0.0.1");
            sdk.requestSignerFactory((service, credentials) -> (uri, verb, headers, body) -> Map.of());
        };
    }

    private static HttpRequest request(OciSimulator simulator, Consumer<Call> tap, Call call) {
        return fake(HttpRequest.class, (self, method, args) -> {
            switch (method.getName()) {
                case "appendPathPart" ->
                    call.path().append('/').append(args[0].toString().replace("/", ""));
                case "query" -> call.query().add(args[0] + "=" + args[1]);
                case "header" -> call.headers().put(args[0].toString().toLowerCase(Locale.ROOT), args[1].toString());
                case "body" -> {
                    if (args == null) {
                        return call.body().toString();
                    }
                    call.body().append(args[0] instanceof String text ? text : JSON.writeValueAsString(args[0]));
                }
                case "headers" -> {
                    return multi(call.headers());
                }
                case "uri" -> {
                    return URI.create("http://127.0.0.1" + call.path());
                }
                case "method" -> {
                    return com.oracle.bmc.http.client.Method.valueOf(call.method());
                }
                case "execute" -> {
                    return execute(simulator, tap, call);
                }
                default -> {}
            }
            return self;
        });
    }

    private static CompletableFuture<HttpResponse> execute(OciSimulator simulator, Consumer<Call> tap, Call call) {
        tap.accept(call);
        String target = call.path() + (call.query().isEmpty() ? "" : "?" + String.join("&", call.query()));
        var answer = InProcess.service(simulator)
                .request(call.method(), target, call.headers(), call.body().toString());
        if (answer.isLost()) {
            return CompletableFuture.failedFuture(new IOException("Connection reset"));
        }
        Map<String, String> headers = new HashMap<>(answer.headers());
        headers.putIfAbsent("content-type", "application/json");
        return CompletableFuture.completedFuture(fake(
                HttpResponse.class, (self, method, args) -> switch (method.getName()) {
                    case "status" -> answer.status();
                    case "headers" -> multi(headers);
                    case "header" -> headers.get(args[0].toString().toLowerCase(Locale.ROOT));
                    case "textBody" -> CompletableFuture.completedFuture(answer.body());
                    case "body" -> CompletableFuture.completedFuture(JSON.readValue(answer.body(), (Class<?>) args[0]));
                    case "listBody" ->
                        CompletableFuture.completedFuture(List.of((Object[]) JSON.readValue(
                                answer.body(),
                                Array.newInstance((Class<?>) args[0], 0).getClass())));
                    default -> null;
                }));
    }

    private static Map<String, List<String>> multi(Map<String, String> headers) {
        return headers.entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, header -> List.of(header.getValue())));
    }

    private static <T> T fake(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
