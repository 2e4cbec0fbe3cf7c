package dev.fanfleet.testkit;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.time.Interrupts;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.testkit.internal.cloud.CloudModel;
import dev.fanfleet.testkit.internal.cloud.GroupKind;
import dev.fanfleet.testkit.internal.cloud.LifecycleHook;
import dev.fanfleet.testkit.internal.cloud.ResourceModel;
import dev.fanfleet.testkit.internal.cloud.Tenancy;
import dev.fanfleet.testkit.internal.http.HttpEndpoint;
import dev.fanfleet.testkit.internal.service.ApiOperation;
import dev.fanfleet.testkit.internal.service.RestService;
import dev.fanfleet.testkit.internal.wire.JsonObject;
import dev.fanfleet.testkit.internal.wire.ServiceError;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A stateful stand-in for OCI's Block Volume, Compute and VNIC APIs, on a loopback port. Point any OCI client at
 * {@link #endpoint()} and give it {@link #configFile()}. It enforces the service's documented rules and checks request
 * signatures.
 *
 * <p>The {@code add} methods set up a test: they act at once, are subject to no fault and appear in no request log.
 * They throw {@link InvalidValueException} where the service would refuse. Settings can be changed at any time.
 *
 * <p>There is no background thread: the state catches up with the clock at each request or method call. Callbacks run
 * then, one at a time, before anyone can see the change, and may call the simulator's methods. What a callback throws
 * is logged, and thrown by {@link #close()}.
 *
 * <p>Thread-safe.
 */
public final class OciSimulator implements AutoCloseable {
    private final RestService service;
    private final @Nullable HttpEndpoint endpoint;

    private OciSimulator(RestService service, @Nullable HttpEndpoint endpoint) {
        this.service = service;
        this.endpoint = endpoint;
    }

    /** Starts an empty simulator on the system clock, in which everything happens without delay. */
    public static OciSimulator start() {
        return builder().start();
    }

    /** Starts to describe a simulator with another clock or seed. */
    public static Builder builder() {
        return new Builder();
    }

    /** The address to give to clients, such as {@code http://127.0.0.1:40123}. */
    public URI endpoint() {
        return Objects.requireNonNull(endpoint).uri();
    }

    /** An OCI config file with a throwaway key, which the simulator accepts. Deleted on close. */
    public Path configFile() {
        return Objects.requireNonNull(endpoint).configFile();
    }

    /** The default compartment. */
    public String compartmentId() {
        return Tenancy.COMPARTMENT;
    }

    /** The default availability domain. */
    public String availabilityDomain() {
        return availabilityDomains().get(0);
    }

    /** The region's three availability domains. */
    public List<String> availabilityDomains() {
        return service.region().domains();
    }

    /**
     * Starts another region of the same tenancy, such as {@code us-ashburn-1}, to which backups can be copied. The first is
     * {@code us-phoenix-1}. The new one has the same clock, and its own endpoint, settings and faults. Name one of its
     * availability domains in each spec that you add to it, and close it too.
     */
    public OciSimulator addRegion(String region) {
        Require.that(region.matches("[a-z]+(-[a-z]+)+-\\d"), "region", region, "must be a name such as us-ashburn-1");
        RestService other = service.addRegion(region);
        return new OciSimulator(other, endpoint == null ? null : new HttpEndpoint(other));
    }

    /** Adds a compartment and returns its id. */
    public String addCompartment() {
        return get(cloud -> cloud.newId("compartment"));
    }

    /** Adds an available volume of 50 GiB and returns its id. */
    public String addVolume() {
        return addVolume(VolumeSpec.builder().build());
    }

    /** Adds an available volume and returns its id. */
    public String addVolume(VolumeSpec spec) {
        return get(cloud -> cloud.volumes.addExisting(spec.toRequest()).id());
    }

    /** Adds a running instance and returns its id. */
    public String addInstance(InstanceSpec spec) {
        return get(cloud -> cloud.instances.addExisting(spec).id());
    }

    /** Adds running VMs and returns their ids. */
    public List<String> addInstances(int count) {
        return addInstances(count, InstanceSpec.builder().build());
    }

    /** Adds running instances that are all alike and returns their ids. */
    public List<String> addInstances(int count, InstanceSpec spec) {
        Require.between("count", count, 0, 1_000_000);
        return Stream.generate(() -> addInstance(spec)).limit(count).toList();
    }

    /** Adds an instance pool, in the compartment of its first member, and returns its id. */
    public String addInstancePool(List<String> instanceIds) {
        return get(cloud -> cloud.groups.addExisting(GroupKind.INSTANCE_POOL, instanceIds));
    }

    /** Adds a cluster network, in the compartment of its first member, and returns its id. */
    public String addClusterNetwork(List<String> instanceIds) {
        return get(cloud -> cloud.groups.addExisting(GroupKind.CLUSTER_NETWORK, instanceIds));
    }

    /** Adds a compute cluster, in the compartment of its first member, and returns its id. */
    public String addComputeCluster(List<String> instanceIds) {
        return get(cloud -> cloud.groups.addExisting(GroupKind.COMPUTE_CLUSTER, instanceIds));
    }

    /** Adds someone else's read-only, shareable attachment, with no device path, and returns its id. */
    public String addReader(String volumeId, String instanceId) {
        return addAttachment(volumeId, instanceId, true, null);
    }

    /** Adds someone else's read-only, shareable attachment on a device path, and returns its id. */
    public String addReader(String volumeId, String instanceId, String device) {
        return addAttachment(volumeId, instanceId, true, device);
    }

    /** Adds someone else's exclusive read/write attachment, with no device path, and returns its id. */
    public String addWriter(String volumeId, String instanceId) {
        return addAttachment(volumeId, instanceId, false, null);
    }

    /** Replaces the members of an instance pool, cluster network or compute cluster. */
    public void setMembers(String groupId, List<String> instanceIds) {
        run(cloud -> cloud.groups.setMembers(groupId, instanceIds));
    }

    /** Changes the address that an instance's VNIC reports. */
    public void setPrivateIp(String instanceId, String address) {
        Require.line("address", address);
        run(cloud -> cloud.instances.setPrivateIp(instanceId, address));
    }

    /** Ends an attachment at once, as if someone else had detached it. */
    public void detach(String attachmentId) {
        run(cloud -> cloud.attachments.detachNow(attachmentId));
    }

    /** Stops an instance at once. Its attachments stay. */
    public void stopInstance(String instanceId) {
        run(cloud -> cloud.instances.setRunning(instanceId, false));
    }

    /** Starts a stopped instance at once. */
    public void startInstance(String instanceId) {
        run(cloud -> cloud.instances.setRunning(instanceId, true));
    }

    /** Terminates an instance at once, which detaches its volumes. */
    public void terminateInstance(String instanceId) {
        run(cloud -> cloud.instances.terminateNow(instanceId));
    }

    /**
     * Sets how long a transition takes from now on. With the default of zero, it is complete by the next request or
     * call.
     */
    public OciSimulator latency(Transition transition, Duration latency) {
        Require.that(!latency.isNegative(), "latency", latency, "must not be negative");
        return run(cloud -> cloud.settings.latencies.put(transition, latency));
    }

    /** Turns a quirk on or off. All are off by default. */
    public OciSimulator quirk(Quirk quirk, boolean on) {
        return run(cloud -> cloud.settings.quirks.put(quirk, on));
    }

    /** Caps the items on a page, whatever limit a request asks for. The default is 1,000. */
    public OciSimulator pageLimit(int items) {
        Require.between("pageLimit", items, 1, 1000);
        return run(cloud -> cloud.settings.pageLimit = items);
    }

    /** Makes list requests lag: they show resources and states as they were this long ago. The default is zero. */
    public OciSimulator listLag(Duration lag) {
        Require.that(!lag.isNegative(), "listLag", lag, "must not be negative");
        return run(cloud -> cloud.settings.listLag = lag);
    }

    /** Answers 429 beyond this many requests in any one second. There is no limit by default. */
    public OciSimulator rateLimit(int requestsPerSecond) {
        Require.positive("rateLimit", requestsPerSecond);
        return run(cloud -> cloud.settings.requestsPerSecond = requestsPerSecond);
    }

    /** Sets the total size of volumes in each availability domain. The default is 100 TiB, as in a paid tenancy. */
    public OciSimulator capacityLimit(Size total) {
        return run(cloud -> cloud.settings.capacityInGb = total.toGibibytes());
    }

    /** Sets the number of volumes in each availability domain. The default is 100,000. */
    public OciSimulator volumeCountLimit(int volumes) {
        return run(cloud -> cloud.settings.volumesPerDomain = volumes);
    }

    /** Sets a quota on the total size of a compartment's volumes. There is none by default. */
    public OciSimulator quota(String compartmentId, Size total) {
        return run(cloud -> cloud.settings.quotasInGb.put(compartmentId, total.toGibibytes()));
    }

    /** Adds a fault. If several apply, the one that was injected first occurs. */
    public OciSimulator inject(Fault fault) {
        return run(cloud -> cloud.faults.add(fault.rule()));
    }

    /** Removes every fault, and lets stuck transitions end. */
    public OciSimulator clearFaults() {
        return run(CloudModel::clearFaults);
    }

    /**
     * Calls back when a request to create a volume or clone is accepted. A clone has its source's content as of that
     * moment.
     */
    public OciSimulator onVolumeCreated(Consumer<SimulatedVolume> callback) {
        return on(LifecycleHook.VOLUME_CREATED, SimulatedVolume::new, callback);
    }

    /** Calls back when a volume becomes TERMINATED. */
    public OciSimulator onVolumeDeleted(Consumer<SimulatedVolume> callback) {
        return on(LifecycleHook.VOLUME_DELETED, SimulatedVolume::new, callback);
    }

    /** Calls back when a request to back a volume up, or to copy a backup to this region, is accepted. */
    public OciSimulator onBackupCreated(Consumer<SimulatedBackup> callback) {
        return on(LifecycleHook.BACKUP_CREATED, SimulatedBackup::new, callback);
    }

    /** Calls back when a backup becomes TERMINATED. */
    public OciSimulator onBackupDeleted(Consumer<SimulatedBackup> callback) {
        return on(LifecycleHook.BACKUP_DELETED, SimulatedBackup::new, callback);
    }

    /** Calls back when an attachment becomes ATTACHED. */
    public OciSimulator onAttached(Consumer<SimulatedAttachment> callback) {
        return on(LifecycleHook.ATTACHED, SimulatedAttachment::new, callback);
    }

    /** Calls back when the Oracle Cloud Agent has logged in to an iSCSI attachment. */
    public OciSimulator onAgentLogin(Consumer<SimulatedAttachment> callback) {
        return on(LifecycleHook.AGENT_LOGGED_IN, SimulatedAttachment::new, callback);
    }

    /** Calls back when an attachment that was ATTACHED becomes DETACHED, also because its instance is terminated. */
    public OciSimulator onDetached(Consumer<SimulatedAttachment> callback) {
        return on(LifecycleHook.DETACHED, SimulatedAttachment::new, callback);
    }

    /** Calls back when an added or launched instance first becomes RUNNING. */
    public OciSimulator onInstanceLaunched(Consumer<SimulatedInstance> callback) {
        return on(LifecycleHook.INSTANCE_LAUNCHED, SimulatedInstance::new, callback);
    }

    /** Calls back when an instance is terminated, before its volumes are detached. */
    public OciSimulator onInstanceTerminated(Consumer<SimulatedInstance> callback) {
        return on(LifecycleHook.INSTANCE_TERMINATED, SimulatedInstance::new, callback);
    }

    /** The volumes that are not TERMINATED, oldest first. */
    public List<SimulatedVolume> volumes() {
        return alive("volume", SimulatedVolume::new);
    }

    /** The backups that are not TERMINATED, oldest first. */
    public List<SimulatedBackup> backups() {
        return alive("volumebackup", SimulatedBackup::new);
    }

    /** The attachments that are not DETACHED, oldest first. */
    public List<SimulatedAttachment> attachments() {
        return alive("volumeattachment", SimulatedAttachment::new);
    }

    /** The instances that are not TERMINATED, oldest first. */
    public List<SimulatedInstance> instances() {
        return alive("instance", SimulatedInstance::new);
    }

    /** One volume, even if terminated. Throws {@link InvalidValueException} if this id never existed. */
    public SimulatedVolume volume(String id) {
        return new SimulatedVolume(snapshot("volume", id));
    }

    /** One attachment, even if detached. Throws {@link InvalidValueException} if this id never existed. */
    public SimulatedAttachment attachment(String id) {
        return new SimulatedAttachment(snapshot("volumeattachment", id));
    }

    /** One instance, even if terminated. Throws {@link InvalidValueException} if this id never existed. */
    public SimulatedInstance instance(String id) {
        return new SimulatedInstance(snapshot("instance", id));
    }

    /** The ids of the volumes, backups, attachments and instances that API requests created and that still exist. */
    public List<String> leftovers() {
        return get(cloud -> cloud.resources().stream()
                .filter(resource -> resource.isAlive() && !resource.isPreexisting())
                .map(ResourceModel::id)
                .toList());
    }

    /** Every request since the start or the last {@link #clearRequests()}, in the order served. */
    public List<SimulatedRequest> requests() {
        return service.log().stream().map(SimulatedRequest::new).toList();
    }

    /** The requests for one operation, such as {@code AttachVolume}. Throws {@link InvalidValueException} if unknown. */
    public List<SimulatedRequest> requests(String operation) {
        ApiOperation.requireKnown(operation);
        return requests().stream()
                .filter(request -> request.operation().equals(operation))
                .toList();
    }

    /** Empties the request log. */
    public void clearRequests() {
        service.clearLog();
    }

    /**
     * Stops the server and deletes the credentials. May be called twice, and on an interrupted thread.
     *
     * @throws IllegalStateException if a callback threw, with that as its cause
     */
    @Override
    public void close() {
        Interrupts.deferDuring(() -> {
            try (endpoint) {
                run(CloudModel::throwCallbackFailures);
            }
        });
    }

    RestService service() {
        return service;
    }

    private String addAttachment(String volumeId, String instanceId, boolean readOnly, @Nullable String device) {
        JsonObject request = new JsonObject()
                .put("type", "service_determined")
                .put("volumeId", volumeId)
                .put("instanceId", instanceId)
                .put("device", device)
                .put("isReadOnly", readOnly)
                .put("isShareable", readOnly);
        return get(cloud -> cloud.attachments.addExisting(request).id());
    }

    private <T> OciSimulator on(LifecycleHook hook, Function<JsonObject, T> view, Consumer<T> callback) {
        return run(cloud -> cloud.on(hook, json -> callback.accept(view.apply(json))));
    }

    private <T> List<T> alive(String type, Function<JsonObject, T> view) {
        String prefix = "ocid1." + type + ".";
        return get(cloud -> cloud.resources().stream()
                .filter(resource -> resource.isAlive() && resource.id().startsWith(prefix))
                .map(resource -> view.apply(resource.snapshot()))
                .toList());
    }

    private JsonObject snapshot(String type, String id) {
        return get(cloud -> cloud.resource(id)
                .filter(resource -> id.startsWith("ocid1." + type + "."))
                .orElseThrow(() -> Require.refusal("id", id, "must name a simulated " + type))
                .snapshot());
    }

    private OciSimulator run(Consumer<CloudModel> action) {
        return get(cloud -> {
            action.accept(cloud);
            return this;
        });
    }

    private <T> T get(Function<CloudModel, T> action) {
        try {
            return service.with(action);
        } catch (ServiceError refusal) {
            throw new InvalidValueException("The simulated service refuses this: " + refusal.getMessage());
        }
    }

    /** Describes an {@link OciSimulator}. Not thread-safe. */
    public static final class Builder {
        private InstantSource clock = InstantSource.system();
        private long seed;

        private Builder() {}

        /** Sets the clock that latencies run on. The default is the system's; give your own for virtual time. */
        public Builder clock(InstantSource clock) {
            this.clock = Objects.requireNonNull(clock, "clock");
            return this;
        }

        /** Sets the seed for faults that have a probability. The default is 0. */
        public Builder seed(long seed) {
            this.seed = seed;
            return this;
        }

        /** Starts the simulator on a free loopback port. */
        public OciSimulator start() {
            RestService service = new RestService(clock, seed);
            return new OciSimulator(service, new HttpEndpoint(service));
        }

        OciSimulator withoutEndpoint() {
            return new OciSimulator(new RestService(clock, seed), null);
        }
    }
}
