package dev.fanfleet.testkit.internal.service;

import dev.fanfleet.testkit.internal.cloud.Cloud;
import dev.fanfleet.testkit.internal.fault.Effect;
import dev.fanfleet.testkit.internal.wire.Call;
import dev.fanfleet.testkit.internal.wire.Refusal;
import dev.fanfleet.testkit.internal.wire.Request;
import dev.fanfleet.testkit.internal.wire.Response;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The simulated REST API as a plain method call. Thread-safe: it serves one caller at a time. */
public final class Service {
    private static final Pattern PATH = Pattern.compile("/20160918/(\\w+)(?:/([^/]+)(/\\w+)?)?/?");

    private final Cloud cloud;
    private final RetryTokens tokens;
    private final List<Exchange> log = new ArrayList<>();
    private final Deque<Instant> lastSecond = new ArrayDeque<>();
    private long served;
    private boolean entered;

    public Service(InstantSource clock, long seed) {
        cloud = new Cloud(clock, seed);
        tokens = new RetryTokens(cloud);
    }

    /** Answers a request. The target is the path, from {@code /20160918}, with its query. No signature is needed. */
    public Response request(String method, String target, Map<String, String> headers, String body) {
        return request(new Request(method, target, headers, body), Optional.empty());
    }

    /** Answers a request, or only logs it and gives the rejection, if the transport has one. */
    public Response request(Request request, Optional<Refusal> rejection) {
        Matcher path = PATH.matcher(request.path());
        Optional<Operation> operation = path.matches() ? Operation.at(route(request, path)) : Optional.empty();
        String id = operation.map(unused -> path.group(2)).orElse("");
        return with(unused -> {
            Response response = rejection.map(Refusal::toResponse).orElseGet(() -> answer(operation, request, id));
            log.add(new Exchange(
                    cloud.now(),
                    operation.map(Operation::name).orElse("Unknown"),
                    request.method(),
                    request.target(),
                    request.body(),
                    request.header("opc-retry-token"),
                    response.status()));
            return response.with("opc-request-id", "simulated-" + ++served).with("content-type", "application/json");
        });
    }

    /** Runs an action on the state as of now. A callback may call this again, and then sees time stand still. */
    public synchronized <T> T with(Function<Cloud, T> action) {
        if (entered) {
            return action.apply(cloud);
        }
        entered = true;
        try {
            cloud.catchUp();
            return action.apply(cloud);
        } finally {
            entered = false;
        }
    }

    public synchronized List<Exchange> log() {
        return List.copyOf(log);
    }

    public synchronized void clearLog() {
        log.clear();
    }

    private static String route(Request request, Matcher path) {
        return request.method() + " " + path.group(1) + (path.group(2) == null ? "" : "/*")
                + Objects.toString(path.group(3), "");
    }

    private Response answer(Optional<Operation> operation, Request request, String id) {
        return refusing(() -> {
            Operation known = operation.orElseThrow(() -> Refusal.unsupported(request.method() + " " + request.path()));
            admit();
            return withFaults(known, request, new Call(request, id));
        });
    }

    private Response withFaults(Operation operation, Request request, Call call) {
        Predicate<String> concerns = subject -> request.target().contains(subject)
                || request.body().contains(subject)
                || cloud.resource(call.id())
                        .filter(found -> found.concerns(subject))
                        .isPresent();
        Effect effect = cloud.faults
                .onRequest(operation.name(), operation.isList(), concerns)
                .orElse(null);
        if (effect instanceof Effect.Refuse refuse) {
            if (refuse.tookEffect()) {
                perform(operation, request, call);
            }
            throw new Refusal(refuse.status(), refuse.code(), refuse.message());
        }
        if (effect instanceof Effect.Drop drop) {
            if (drop.tookEffect()) {
                perform(operation, request, call);
            }
            return Response.LOST;
        }
        return effect instanceof Effect.EmptyPage ? cloud.emptyPage(call) : perform(operation, request, call);
    }

    private Response perform(Operation operation, Request request, Call call) {
        return refusing(() -> operation.handler() instanceof Operation.Creates creates
                ? tokens.once(operation, request, () -> creates.action().apply(cloud, call.body()))
                        .toResponse()
                : ((Operation.Answers) operation.handler()).action().apply(cloud, call));
    }

    private void admit() {
        Instant horizon = cloud.now().minusSeconds(1);
        while (!lastSecond.isEmpty() && !lastSecond.getFirst().isAfter(horizon)) {
            lastSecond.removeFirst();
        }
        if (lastSecond.size() >= cloud.settings.requestsPerSecond) {
            throw new Refusal(429, "TooManyRequests", "Too many requests for the tenancy");
        }
        lastSecond.addLast(cloud.now());
    }

    private static Response refusing(Supplier<Response> action) {
        try {
            return action.get();
        } catch (Refusal refusal) {
            return refusal.toResponse();
        }
    }
}
