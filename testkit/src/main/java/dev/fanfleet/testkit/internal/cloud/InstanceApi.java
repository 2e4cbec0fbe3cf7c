package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.InstanceSpec;
import dev.fanfleet.testkit.Transition;
import dev.fanfleet.testkit.internal.wire.JsonObject;
import dev.fanfleet.testkit.internal.wire.ParsedRequest;
import dev.fanfleet.testkit.internal.wire.Response;
import dev.fanfleet.testkit.internal.wire.ServiceError;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The operations on instances and their device paths. */
public final class InstanceApi extends ResourceApi<InstanceModel> {
    final List<InstanceModel> all = new ArrayList<>();

    InstanceApi(CloudModel cloud) {
        super(cloud, InstanceModel.class);
    }

    public ResourceModel launch(JsonObject body) {
        body.refuseUnsupported("launchVolumeAttachments", "computeClusterId", "clusterPlacementGroupId");
        String shape = body.required("shape");
        JsonObject image = body.object("sourceDetails").orElse(body);
        if (!image.required("imageId").startsWith("ocid1.image.")) {
            throw ServiceError.notFound(image.required("imageId"));
        }
        JsonObject network = body.object("createVnicDetails").orElse(body);
        if (!network.required("subnetId").startsWith("ocid1.subnet.")) {
            throw ServiceError.notFound(network.required("subnetId"));
        }
        if (!shape.matches("(VM|BM)\\.[\\w.-]+")) {
            throw ServiceError.invalid("Invalid shape " + shape);
        }
        Optional<Long> ocpus = body.object("shapeConfig").flatMap(config -> config.number("ocpus"));
        if (shape.endsWith(".Flex") && ocpus.isEmpty()) {
            throw ServiceError.invalid("A flexible shape needs a shapeConfig with ocpus");
        }
        Optional<String> name = NameAndTagLimits.displayName(body);
        Map<String, String> tags = NameAndTagLimits.tags(body).orElse(Map.of());
        Map<String, String> metadata = body.texts("metadata").orElse(Map.of());
        InstanceSpec.Builder spec = InstanceSpec.builder()
                .shape(shape)
                .compartment(Tenancy.compartment(body.required("compartmentId")))
                .availabilityDomain(cloud.region.domain(body.required("availabilityDomain")))
                .encryptionInTransit(body.flag("isPvEncryptionInTransitEnabled"));
        ocpus.ifPresent(count -> spec.ocpus(count.intValue()));
        InstanceModel instance =
                add(spec.multipath(shape.startsWith("BM.") || ocpus.isPresent()).build());
        name.ifPresent(given -> instance.displayName = given);
        instance.tags = tags;
        instance.metadata = metadata;
        cloud.begin(Transition.LAUNCH, instance, () -> boot(instance), () -> cloud.move(instance, "TERMINATED"));
        return instance;
    }

    /** Makes an instance that is running at once. */
    public ResourceModel addExisting(InstanceSpec spec) {
        Tenancy.compartment(spec.compartment());
        cloud.region.domain(spec.availabilityDomain());
        new NetworkApi(cloud).checkLabel(spec);
        InstanceModel instance = add(spec);
        boot(instance);
        instance.markPreexisting();
        return instance;
    }

    public Response list(ParsedRequest call) {
        return new Paginator(cloud, call)
                .ofResources(
                        inCompartment(call), instance -> call.matches("computeClusterId", instance.computeClusterId));
    }

    public Response terminate(ParsedRequest call) {
        InstanceModel instance = target(call);
        if (instance.isAlive() && !instance.is("TERMINATING")) {
            cloud.move(instance, "TERMINATING");
            cloud.begin(Transition.TERMINATE, instance, () -> end(instance), () -> cloud.move(instance, "STOPPED"));
        }
        return Response.NO_CONTENT;
    }

    public void terminateNow(String id) {
        end(cloud.find(InstanceModel.class, id));
    }

    public void setRunning(String id, boolean running) {
        InstanceModel instance = cloud.find(InstanceModel.class, id);
        instance.requireState("RUNNING", "STOPPED");
        cloud.move(instance, running ? "RUNNING" : "STOPPED");
    }

    public void setPrivateIp(String id, String address) {
        cloud.find(InstanceModel.class, id).privateIp = address;
    }

    public Response listDevices(ParsedRequest call) {
        InstanceModel instance = cloud.find(InstanceModel.class, call.id());
        List<AttachmentModel> held = instance.liveAttachments();
        Set<String> taken =
                held.stream().flatMap(other -> other.options.device().stream()).collect(Collectors.toSet());
        List<String> paths = instance.spec.consistentDevicePaths() ? AttachRules.DEVICE_PATHS : List.of();
        Predicate<String> free = path -> held.size() < AttachRules.VOLUMES_PER_INSTANCE && !taken.contains(path);
        Predicate<String> wanted =
                path -> call.matches("name", path) && call.matches("isAvailable", "" + free.test(path));
        return new Paginator(cloud, call)
                .of(paths, wanted, path -> new JsonObject().put("name", path).put("isAvailable", free.test(path)));
    }

    private InstanceModel add(InstanceSpec spec) {
        int number = all.size();
        // On loopback, so that a test that connects to a node by mistake reaches no other host.
        String address = "127." + (1 + number / 64_000) + "." + (number / 250 % 256) + "." + (1 + number % 250);
        InstanceModel instance = new InstanceModel(
                cloud.newId("instance"), spec, spec.privateIp().orElse(address), cloud.now());
        instance.displayName = spec.name().orElse("node-" + (number + 1));
        all.add(instance);
        return register(instance);
    }

    private void boot(InstanceModel instance) {
        cloud.move(instance, "RUNNING");
        cloud.fire(LifecycleHook.INSTANCE_LAUNCHED, instance);
    }

    private void end(InstanceModel instance) {
        if (instance.isAlive()) {
            cloud.move(instance, "TERMINATED");
            cloud.fire(LifecycleHook.INSTANCE_TERMINATED, instance);
            instance.liveAttachments().forEach(cloud.attachments::end);
        }
    }
}
