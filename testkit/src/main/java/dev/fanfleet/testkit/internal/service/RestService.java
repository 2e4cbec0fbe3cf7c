package dev.fanfleet.testkit.internal.service;

import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.testkit.internal.cloud.CloudModel;
import dev.fanfleet.testkit.internal.cloud.Effect;
import dev.fanfleet.testkit.internal.cloud.Paginator;
import dev.fanfleet.testkit.internal.cloud.Region;
import dev.fanfleet.testkit.internal.wire.ParsedRequest;
import dev.fanfleet.testkit.internal.wire.Request;
import dev.fanfleet.testkit.internal.wire.Response;
import dev.fanfleet.testkit.internal.wire.ServiceError;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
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
public final class RestService {
    private static final Pattern PATH = Pattern.compile(
            "/(?:20160918|20190729/services/block-storage(?=/limits/))/(\\w+)(?:/([^/]+)((?:/actions)?/\\w+)?)?/?");

    /** Shared by the regions of a tenancy, as their one lock too, since a request in one can change another. */
    private final Map<String, Supplier<CloudModel>> regions;

    private final InstantSource clock;
    private final long seed;
    private final CloudModel cloud;
    private final List<RequestLogEntry> log = new ArrayList<>();
    private final Deque<Instant> lastSecond = new ArrayDeque<>();
    private long served;
    private boolean entered;

    public RestService(InstantSource clock, long seed) {
        this(clock, seed, Region.HOME, new LinkedHashMap<>());
    }

    private RestService(InstantSource clock, long seed, Region region, Map<String, Supplier<CloudModel>> regions) {
        this.clock = clock;
        this.seed = seed;
        this.regions = regions;
        cloud = new CloudModel(clock, seed, region, regions);
        regions.put(region.name(), () -> with(caughtUp -> caughtUp));
    }

    /** The service of a new region of the same tenancy. */
    public RestService addRegion(String name) {
        synchronized (regions) {
            Require.that(!regions.containsKey(name), "region", name, "must be new to this simulator");
            return new RestService(clock, seed + regions.size(), Region.named(name), regions);
        }
    }

    public Region region() {
        return cloud.region;
    }

    /** Answers a request. The target is the path, from the API's version, with its query. No signature is needed. */
    public Response request(String method, String target, Map<String, String> headers, String body) {
        return request(new Request(method, target, headers, body), Optional.empty());
    }

    /** Answers and logs a request. If the HTTP layer has already rejected it, the answer is that rejection. */
    public Response request(Request request, Optional<ServiceError> rejection) {
        Matcher path = PATH.matcher(request.path());
        Optional<ApiOperation> operation = path.matches() ? ApiOperation.at(route(request, path)) : Optional.empty();
        String id = operation.map(unused -> path.group(2)).orElse("");
        return with(unused -> {
            Response response = rejection.map(ServiceError::toResponse).orElseGet(() -> answer(operation, request, id));
            String name = operation.map(ApiOperation::name).orElse("Unknown");
            log.add(new RequestLogEntry(cloud.now(), name, request, response.status()));
            return response.with("opc-request-id", "simulated-" + ++served).with("content-type", "application/json");
        });
    }

    /**
     * Brings the state up to the clock and runs an action on it. If a callback calls this again, time does not advance.
     */
    public <T> T with(Function<CloudModel, T> action) {
        synchronized (regions) {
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
    }

    public List<RequestLogEntry> log() {
        synchronized (regions) {
            return List.copyOf(log);
        }
    }

    public void clearLog() {
        synchronized (regions) {
            log.clear();
        }
    }

    private static String route(Request request, Matcher path) {
        return request.method() + " " + path.group(1) + (path.group(2) == null ? "" : "/*")
                + Objects.toString(path.group(3), "");
    }

    private Response answer(Optional<ApiOperation> operation, Request request, String id) {
        return errorsAsResponses(() -> {
            ApiOperation known =
                    operation.orElseThrow(() -> ServiceError.unsupported(request.method() + " " + request.path()));
            enforceRateLimit();
            return withFaults(known, new ParsedRequest(request, id, request.query()));
        });
    }

    private Response withFaults(ApiOperation operation, ParsedRequest call) {
        Request request = call.request();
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
                perform(operation, call);
            }
            throw new ServiceError(refuse.status(), refuse.code(), refuse.message());
        }
        if (effect instanceof Effect.Drop drop) {
            if (drop.tookEffect()) {
                perform(operation, call);
            }
            return Response.LOST;
        }
        return effect instanceof Effect.EmptyPage ? Paginator.empty(call) : perform(operation, call);
    }

    private Response perform(ApiOperation operation, ParsedRequest call) {
        return errorsAsResponses(() -> operation.action().apply(cloud, call));
    }

    private void enforceRateLimit() {
        Instant horizon = cloud.now().minusSeconds(1);
        while (!lastSecond.isEmpty() && !lastSecond.getFirst().isAfter(horizon)) {
            lastSecond.removeFirst();
        }
        if (lastSecond.size() >= cloud.settings.requestsPerSecond) {
            throw new ServiceError(429, "TooManyRequests", "Too many requests for the tenancy");
        }
        lastSecond.addLast(cloud.now());
    }

    private static Response errorsAsResponses(Supplier<Response> action) {
        try {
            return action.get();
        } catch (ServiceError refusal) {
            return refusal.toResponse();
        }
    }
}
