package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.Quirk;
import dev.fanfleet.testkit.Transition;
import dev.fanfleet.testkit.internal.wire.JsonObject;
import dev.fanfleet.testkit.internal.wire.ServiceError;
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
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/** All simulated state. Not thread-safe: {@code RestService} admits one caller at a time. */
public final class CloudModel {
    public final SimulatorSettings settings = new SimulatorSettings();
    public final Region region;
    public final VolumeApi volumes;
    public final BackupApi backups = new BackupApi(this);
    public final AttachmentApi attachments = new AttachmentApi(this);
    public final InstanceApi instances = new InstanceApi(this);
    public final NetworkApi network = new NetworkApi(this);
    public final InstanceGroupApi groups = new InstanceGroupApi(this);
    public final RetryTokens retryTokens = new RetryTokens(this);
    public final ActiveFaults faults;

    private final ScheduledChanges timeline;
    private final Map<String, ResourceModel> resources = new LinkedHashMap<>();
    private final Map<LifecycleHook, List<Consumer<JsonObject>>> callbacks = new EnumMap<>(LifecycleHook.class);
    private final List<Throwable> callbackFailures = new ArrayList<>();
    private final List<Runnable> stuck = new ArrayList<>();
    private final Map<String, Supplier<CloudModel>> regions;
    private long ids;

    /** {@code regions} gives each region of the tenancy by its name, brought up to the clock. */
    public CloudModel(InstantSource clock, long seed, Region region, Map<String, Supplier<CloudModel>> regions) {
        this.region = region;
        this.regions = regions;
        volumes = new VolumeApi(this, new CapacityLimits(settings, region));
        timeline = new ScheduledChanges(clock);
        faults = new ActiveFaults(seed);
    }

    public void catchUp() {
        timeline.catchUp();
    }

    public Instant now() {
        return timeline.now();
    }

    public boolean has(Quirk quirk) {
        return settings.quirks.getOrDefault(quirk, false);
    }

    public Collection<ResourceModel> resources() {
        return resources.values();
    }

    public Optional<ResourceModel> resource(String id) {
        return Optional.ofNullable(resources.get(id));
    }

    public String newId(String type) {
        String code = type.equals("compartment") ? "" : region.code();
        return "ocid1." + type + ".oc1." + code + ".sim"
                + Long.toString(100_000_000 + ++ids).substring(1);
    }

    /** Removes every fault, and lets what was stuck finish. */
    public void clearFaults() {
        faults.clear();
        stuck.forEach(change -> timeline.after(Duration.ZERO, change));
        stuck.clear();
    }

    public void on(LifecycleHook hook, Consumer<JsonObject> callback) {
        callbacks.computeIfAbsent(hook, unused -> new ArrayList<>()).add(callback);
    }

    /** Throws, once, what the callbacks have thrown. */
    public void throwCallbackFailures() {
        if (!callbackFailures.isEmpty()) {
            RuntimeException failure =
                    new IllegalStateException("A callback of the simulator failed", callbackFailures.get(0));
            callbackFailures.stream().skip(1).forEach(failure::addSuppressed);
            callbackFailures.clear();
            throw failure;
        }
    }

    void fire(LifecycleHook hook, ResourceModel resource) {
        for (Consumer<JsonObject> callback : List.copyOf(callbacks.getOrDefault(hook, List.of()))) {
            try {
                callback.accept(resource.snapshot());
            } catch (RuntimeException | AssertionError e) {
                LoggerFactory.getLogger(CloudModel.class)
                        .error("The callback for {} of {} failed", hook, resource.id, e);
                callbackFailures.add(e);
            }
        }
    }

    CloudModel otherRegion(String name) {
        Supplier<CloudModel> other = regions.get(name);
        if (other == null || name.equals(region.name())) {
            throw ServiceError.invalid(name + " is not another region that the tenancy subscribes to");
        }
        return other.get();
    }

    void catchUpOtherRegions() {
        regions.keySet().stream().filter(name -> !name.equals(region.name())).forEach(this::otherRegion);
    }

    void register(ResourceModel resource) {
        resources.put(resource.id, resource);
    }

    boolean isVisible(ResourceModel resource) {
        return resource.isAlive() || !has(Quirk.DEAD_RECORDS_VANISH);
    }

    <T extends ResourceModel> Optional<T> lookUp(Class<T> type, String id) {
        return resource(id).filter(type::isInstance).filter(this::isVisible).map(type::cast);
    }

    <T extends ResourceModel> T find(Class<T> type, String id) {
        return lookUp(type, id).orElseThrow(() -> ServiceError.notFound(id));
    }

    void move(ResourceModel resource, String state) {
        resource.enter(state, now());
    }

    ServiceError overLimit(String message) {
        return has(Quirk.LIMITS_ANSWER_400)
                ? new ServiceError(400, "LimitExceeded", message)
                : ServiceError.conflict(message);
    }

    /** Starts a transition. It has no effect if the resource changes state in the meantime. */
    void begin(Transition transition, ResourceModel resource, Runnable success, Runnable failure) {
        String from = resource.state();
        begin(transition, resource, () -> resource.is(from), success, failure);
    }

    void begin(
            Transition transition,
            ResourceModel resource,
            BooleanSupplier stillWanted,
            Runnable success,
            Runnable failure) {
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
