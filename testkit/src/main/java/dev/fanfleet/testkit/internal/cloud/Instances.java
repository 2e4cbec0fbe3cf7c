package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.InstanceSpec;
import dev.fanfleet.testkit.Transition;
import dev.fanfleet.testkit.internal.wire.Call;
import dev.fanfleet.testkit.internal.wire.Json;
import dev.fanfleet.testkit.internal.wire.Refusal;
import dev.fanfleet.testkit.internal.wire.Response;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The operations on instances, their device paths and their VNICs. */
public final class Instances {
    private static final int MULTIPATH_OCPUS = 16;

    private final Cloud cloud;
    private final Index<Instance> byCompartment = new Index<>();
    private int count;

    Instances(Cloud cloud) {
        this.cloud = cloud;
    }

    public Resource launch(Json body) {
        body.refuseUnsupported("launchVolumeAttachments", "computeClusterId", "clusterPlacementGroupId");
        String shape = body.required("shape");
        Json image = body.object("sourceDetails").orElse(body);
        if (!image.required("imageId").startsWith("ocid1.image.")) {
            throw Refusal.notFound(image.required("imageId"));
        }
        Json network = body.object("createVnicDetails").orElse(body);
        if (!network.required("subnetId").startsWith("ocid1.subnet.")) {
            throw Refusal.notFound(network.required("subnetId"));
        }
        if (!shape.matches("(VM|BM)\\.[\\w.-]+")) {
            throw Refusal.invalid("Invalid shape " + shape);
        }
        Optional<Long> ocpus = body.object("shapeConfig").flatMap(config -> config.number("ocpus"));
        if (shape.endsWith(".Flex") && ocpus.isEmpty()) {
            throw Refusal.invalid("A flexible shape needs a shapeConfig with ocpus");
        }
        Optional<String> name = Labels.displayName(body);
        Map<String, String> tags = Labels.tags(body).orElse(Map.of());
        Map<String, String> metadata = body.texts("metadata").orElse(Map.of());
        Instance instance = add(InstanceSpec.builder()
                .shape(shape)
                .compartment(Tenancy.compartment(body.required("compartmentId")))
                .availabilityDomain(Tenancy.domain(body.required("availabilityDomain")))
                .encryptionInTransit(body.flag("isPvEncryptionInTransitEnabled"))
                .multipath(shape.startsWith("BM.") || ocpus.orElse(0L) >= MULTIPATH_OCPUS)
                .build());
        name.ifPresent(given -> instance.displayName = given);
        instance.tags = tags;
        instance.metadata = metadata;
        cloud.begin(Transition.LAUNCH, instance, () -> boot(instance), () -> cloud.move(instance, "TERMINATED"));
        return instance;
    }

    /** Makes an instance that is running at once. */
    public Resource arrange(InstanceSpec spec) {
        Tenancy.compartment(spec.compartment());
        Tenancy.domain(spec.availabilityDomain());
        Instance instance = add(spec);
        boot(instance);
        instance.markArranged();
        return instance;
    }

    public Response get(Call call) {
        return cloud.find(Instance.class, call.id()).toResponse();
    }

    public Response list(Call call) {
        return new Pages(cloud, call)
                .ofResources(
                        inCompartment(call), instance -> call.admits("computeClusterId", instance.computeClusterId));
    }

    public Response terminate(Call call) {
        Instance instance = cloud.find(Instance.class, call.id());
        instance.requireMatch(call);
        if (instance.isAlive() && !instance.is("TERMINATING")) {
            cloud.move(instance, "TERMINATING");
            cloud.begin(Transition.TERMINATE, instance, () -> end(instance), () -> cloud.move(instance, "STOPPED"));
        }
        return Response.NO_CONTENT;
    }

    public void terminateNow(String id) {
        end(cloud.find(Instance.class, id));
    }

    public void setRunning(String id, boolean running) {
        Instance instance = cloud.find(Instance.class, id);
        instance.requireState("RUNNING", "STOPPED");
        cloud.move(instance, running ? "RUNNING" : "STOPPED");
    }

    public void setPrivateIp(String id, String address) {
        cloud.find(Instance.class, id).privateIp = address;
    }

    public Response listDevices(Call call) {
        Instance instance = cloud.find(Instance.class, call.id());
        List<Attachment> held = instance.liveAttachments();
        Set<String> taken =
                held.stream().flatMap(other -> other.options.device().stream()).collect(Collectors.toSet());
        List<String> paths = instance.spec.consistentDevicePaths() ? AttachRules.DEVICE_PATHS : List.of();
        return new Pages(cloud, call).of(paths, path -> {
            boolean free = held.size() < AttachRules.VOLUMES_PER_INSTANCE && !taken.contains(path);
            return call.admits("name", path) && call.admits("isAvailable", String.valueOf(free))
                    ? Optional.of(new Json().put("name", path).put("isAvailable", free))
                    : Optional.empty();
        });
    }

    public Response listVnicAttachments(Call call) {
        String compartment = call.requiredQuery("compartmentId");
        List<Instance> candidates = call.query("instanceId")
                .map(id -> cloud.lookUp(Instance.class, id).stream().toList())
                .orElseGet(() -> inCompartment(call));
        return new Pages(cloud, call)
                .of(
                        candidates,
                        instance -> Optional.of(instance)
                                .filter(owner -> owner.compartmentId.equals(compartment)
                                        && call.admits("vnicId", sibling(owner, "vnic")))
                                .map(owner -> part(owner, "vnicattachment", owner.isAlive() ? "ATTACHED" : "DETACHED")
                                        .put("instanceId", owner.id)
                                        .put("vnicId", sibling(owner, "vnic"))
                                        .put("nicIndex", 0)));
    }

    public Response getVnic(Call call) {
        Instance instance = cloud.lookUp(Instance.class, call.id().replace("ocid1.vnic.", "ocid1.instance."))
                .filter(owner -> owner.isAlive() && sibling(owner, "vnic").equals(call.id()))
                .orElseThrow(() -> Refusal.notFound(call.id()));
        return Response.ok(part(instance, "vnic", "AVAILABLE")
                .put("privateIp", instance.privateIp)
                .put("isPrimary", true)
                .toString());
    }

    private List<Instance> inCompartment(Call call) {
        return byCompartment.get(Tenancy.compartment(call.requiredQuery("compartmentId")));
    }

    private static Json part(Instance instance, String kind, String state) {
        return instance.commonJson().put("id", sibling(instance, kind)).put("lifecycleState", state);
    }

    private static String sibling(Instance instance, String kind) {
        return instance.id.replace("ocid1.instance.", "ocid1." + kind + ".");
    }

    private Instance add(InstanceSpec spec) {
        int number = count++;
        // On loopback, so that a test that connects to a node by mistake reaches no other host.
        String address = "127." + (1 + number / 64_000) + "." + (number / 250 % 256) + "." + (1 + number % 250);
        Instance instance =
                new Instance(cloud.newId("instance"), spec, spec.privateIp().orElse(address), cloud.now());
        instance.displayName = spec.name().orElse("node-" + count);
        byCompartment.add(instance.compartmentId, instance);
        cloud.register(instance);
        return instance;
    }

    private void boot(Instance instance) {
        cloud.move(instance, "RUNNING");
        cloud.reach(Milestone.INSTANCE_LAUNCHED, instance);
    }

    private void end(Instance instance) {
        if (instance.isAlive()) {
            cloud.move(instance, "TERMINATED");
            cloud.reach(Milestone.INSTANCE_TERMINATED, instance);
            instance.liveAttachments().forEach(cloud.attachments::end);
        }
    }
}
