package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.Quirk;
import dev.fanfleet.testkit.Transition;
import dev.fanfleet.testkit.internal.fault.Effect;
import dev.fanfleet.testkit.internal.fault.Faults;
import dev.fanfleet.testkit.internal.wire.Call;
import dev.fanfleet.testkit.internal.wire.Json;
import dev.fanfleet.testkit.internal.wire.Refusal;
import dev.fanfleet.testkit.internal.wire.Response;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/** All simulated state. Not thread-safe: the service lets one caller in at a time. */
public final class Cloud {
    public final Settings settings = new Settings();
    public final Volumes volumes = new Volumes(this, settings);
    public final Attachments attachments = new Attachments(this);
    public final Instances instances = new Instances(this);
    public final Groups groups = new Groups(this);
    public final Faults faults;

    private final Timeline timeline;
    private final Map<String, Resource> resources = new LinkedHashMap<>();
    private final Map<Milestone, List<Consumer<Json>>> callbacks = new EnumMap<>(Milestone.class);
    private final List<Throwable> callbackFailures = new ArrayList<>();
    private final List<Runnable> stuck = new ArrayList<>();
    private long ids;

    public Cloud(InstantSource clock, long seed) {
        timeline = new Timeline(clock);
        faults = new Faults(seed);
    }

    public void catchUp() {
        timeline.catchUp();
    }

    public Instant now() {
        return timeline.now();
    }

    public boolean has(Quirk quirk) {
        return settings.quirks.contains(quirk);
    }

    public Collection<Resource> resources() {
        return resources.values();
    }

    public Optional<Resource> resource(String id) {
        return Optional.ofNullable(resources.get(id));
    }

    public String newId(String type) {
        String region = type.equals("compartment") ? "" : "phx";
        return "ocid1." + type + ".oc1." + region + ".sim"
                + Long.toString(100_000_000 + ++ids).substring(1);
    }

    public Response emptyPage(Call call) {
        return Pages.empty(call);
    }

    /** Removes every fault, and lets what was stuck finish. */
    public void clearFaults() {
        faults.clear();
        stuck.forEach(change -> timeline.after(Duration.ZERO, change));
        stuck.clear();
    }

    public void on(Milestone milestone, Consumer<Json> callback) {
        callbacks.computeIfAbsent(milestone, unused -> new ArrayList<>()).add(callback);
    }

    /** What callbacks have thrown since this was last asked. */
    public List<Throwable> takeCallbackFailures() {
        List<Throwable> failures = List.copyOf(callbackFailures);
        callbackFailures.clear();
        return failures;
    }

    void reach(Milestone milestone, Resource resource) {
        for (Consumer<Json> callback : List.copyOf(callbacks.getOrDefault(milestone, List.of()))) {
            try {
                callback.accept(resource.snapshot());
            } catch (RuntimeException | AssertionError e) {
                LoggerFactory.getLogger(Cloud.class)
                        .error("The callback for {} of {} failed", milestone, resource.id, e);
                callbackFailures.add(e);
            }
        }
    }

    void register(Resource resource) {
        resources.put(resource.id, resource);
    }

    boolean isRemembered(Resource resource) {
        return resource.isAlive() || !has(Quirk.DEAD_RECORDS_VANISH);
    }

    <T extends Resource> Optional<T> lookUp(Class<T> type, String id) {
        return resource(id).filter(type::isInstance).filter(this::isRemembered).map(type::cast);
    }

    <T extends Resource> T find(Class<T> type, String id) {
        return lookUp(type, id).orElseThrow(() -> Refusal.notFound(id));
    }

    void move(Resource resource, String state) {
        resource.enter(state, now());
    }

    Refusal overLimit(String message) {
        return has(Quirk.LIMITS_ANSWER_400) ? new Refusal(400, "LimitExceeded", message) : Refusal.conflict(message);
    }

    /** Starts a transition, which comes to nothing if the resource leaves its present state meanwhile. */
    void begin(Transition transition, Resource resource, Runnable success, Runnable failure) {
        String from = resource.state();
        begin(transition, resource, () -> resource.is(from), success, failure);
    }

    void begin(
            Transition transition, Resource resource, BooleanSupplier stillWanted, Runnable success, Runnable failure) {
        Effect effect = faults.onTransition(transition, resource::concerns).orElse(null);
        Runnable outcome = effect instanceof Effect.Fail ? failure : success;
        Runnable change = () -> {
            if (stillWanted.getAsBoolean()) {
                outcome.run();
            }
        };
        Duration latency = settings.latencies.getOrDefault(transition, Duration.ZERO);
        if (effect instanceof Effect.Stuck) {
            stuck.add(change);
        } else {
            timeline.after(effect instanceof Effect.Slow slow ? latency.plus(slow.extra()) : latency, change);
        }
    }
}
