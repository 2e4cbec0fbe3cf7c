package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.Quirk;
import dev.fanfleet.testkit.Transition;
import dev.fanfleet.testkit.internal.wire.JsonObject;
import dev.fanfleet.testkit.internal.wire.ParsedRequest;
import dev.fanfleet.testkit.internal.wire.Response;
import dev.fanfleet.testkit.internal.wire.ServiceError;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** The operations on volumes. */
public final class VolumeApi extends ResourceApi<VolumeModel> {
    private static final long SMALLEST_GB = 50;
    private static final long LARGEST_GB = 32_768;
    private static final long DEFAULT_GB = 1024;
    private static final long DEFAULT_VPUS = 10;
    private static final int CLONES_OF_DETACHED = 10;
    private static final int CLONES_OF_ATTACHED = 1;
    private static final int RETUNED_AT_ONCE = 3;

    public final CapacityLimits capacity;
    private final Set<VolumeModel> retuning = new HashSet<>();

    VolumeApi(CloudModel cloud, CapacityLimits capacity) {
        super(cloud, VolumeModel.class);
        this.capacity = capacity;
    }

    public ResourceModel create(JsonObject body) {
        VolumeModel volume = add(body);
        Runnable fail = () -> cloud.move(volume, "FAULTY");
        Transition transition = volume.backup != null
                ? Transition.RESTORE
                : volume.source != null ? Transition.CLONE : Transition.CREATE_VOLUME;
        cloud.begin(transition, volume, () -> cloud.move(volume, "AVAILABLE"), fail);
        if (volume.hasSource()) {
            BooleanSupplier usable =
                    () -> volume.is("PROVISIONING") || volume.is("RESTORING") || volume.is("AVAILABLE");
            cloud.begin(Transition.HYDRATE, volume, usable, volume::finishCopying, fail);
        }
        cloud.fire(LifecycleHook.VOLUME_CREATED, volume);
        return volume;
    }

    /** Makes a volume that is available and hydrated at once, under the same rules. */
    public ResourceModel addExisting(JsonObject body) {
        VolumeModel volume = add(body);
        volume.copied = true;
        cloud.move(volume, "AVAILABLE");
        volume.markPreexisting();
        cloud.fire(LifecycleHook.VOLUME_CREATED, volume);
        return volume;
    }

    public Response list(ParsedRequest call) {
        return new Paginator(cloud, call)
                .ofResources(inCompartment(call), volume -> call.matches("volumeGroupId", null));
    }

    public Response update(ParsedRequest call) {
        VolumeModel volume = target(call);
        volume.requireState("AVAILABLE");
        JsonObject body = call.body();
        String name = NameAndTagLimits.displayName(body).orElse(volume.displayName);
        Map<String, String> tags = NameAndTagLimits.tags(body).orElse(volume.tags);
        JsonObject definedTags = body.object("definedTags").orElse(volume.definedTags);
        long size = size(body, volume.sizeInGb, volume.sizeInGb);
        long vpus = vpus(body, volume.vpusPerGb);
        retuning.removeIf(other -> !other.is("PROVISIONING"));
        if (vpus != volume.vpusPerGb && retuning.size() >= RETUNED_AT_ONCE) {
            throw cloud.overLimit("The performance of only 3 volumes can change at a time");
        }
        if (size > volume.sizeInGb) {
            capacity.take(volume.compartmentId, volume.domain, size - volume.sizeInGb);
        }
        if (vpus != volume.vpusPerGb) {
            retuning.add(volume);
        }
        if (size != volume.sizeInGb || vpus != volume.vpusPerGb) {
            cloud.move(volume, "PROVISIONING");
            Runnable succeed = () -> cloud.move(volume, "AVAILABLE");
            cloud.begin(Transition.CREATE_VOLUME, volume, succeed, () -> cloud.move(volume, "FAULTY"));
        }
        volume.displayName = name;
        volume.tags = tags;
        volume.definedTags = definedTags;
        volume.sizeInGb = size;
        volume.vpusPerGb = vpus;
        volume.touch();
        return volume.toResponse();
    }

    public Response delete(ParsedRequest call) {
        VolumeModel volume = target(call);
        volume.requireState("AVAILABLE", "FAULTY");
        if (!volume.liveAttachments().isEmpty()) {
            throw ServiceError.conflict("Volume " + volume.id + " cannot be deleted while it is attached");
        }
        if (!volume.hydratingClones().isEmpty()) {
            throw ServiceError.conflict("Volume " + volume.id + " cannot be deleted while it is being cloned");
        }
        if (volume.isBeingBackedUp()) {
            throw ServiceError.conflict("Volume " + volume.id + " cannot be deleted while it is being backed up");
        }
        cloud.move(volume, "TERMINATING");
        Runnable terminate = () -> {
            cloud.move(volume, "TERMINATED");
            capacity.free(volume);
            cloud.fire(LifecycleHook.VOLUME_DELETED, volume);
        };
        cloud.begin(Transition.DELETE_VOLUME, volume, terminate, () -> cloud.move(volume, "FAULTY"));
        return Response.NO_CONTENT;
    }

    private VolumeModel add(JsonObject body) {
        body.refuseUnsupported("clusterPlacementGroupId", "volumeBackupId", "backupPolicyId");
        String compartment = Tenancy.compartment(body.required("compartmentId"));
        Optional<VolumeModel> source = sourceId(body, "volume").map(id -> cloud.find(VolumeModel.class, id));
        Optional<BackupModel> backup = sourceId(body, "volumeBackup").map(id -> cloud.find(BackupModel.class, id));
        Optional<VolumeModel> model = source.filter(unused -> cloud.has(Quirk.CLONES_INHERIT_SETTINGS));
        String domain = cloud.region.domain(body.text("availabilityDomain")
                .or(() -> source.map(from -> from.domain))
                .orElseThrow(() -> ServiceError.missing("availabilityDomain")));
        long size = source.map(from -> from.sizeInGb)
                .or(() -> backup.map(from -> from.sizeInGb))
                .map(least -> size(body, least, least))
                .orElseGet(() -> size(body, DEFAULT_GB, SMALLEST_GB));
        long vpus = vpus(body, model.map(from -> from.vpusPerGb).orElse(DEFAULT_VPUS));
        Optional<String> key = Tenancy.key(body).or(() -> model.map(from -> from.kmsKeyId));
        Optional<String> name = NameAndTagLimits.displayName(body);
        Map<String, String> tags = backup.map(from -> NameAndTagLimits.tagsOnTopOf(from.tags, body))
                .or(() -> NameAndTagLimits.tags(body))
                .or(() -> model.map(from -> from.tags))
                .orElse(Map.of());
        JsonObject definedTags = body.object("definedTags")
                .or(() -> model.map(from -> from.definedTags))
                .or(() -> backup.map(from -> from.definedTags))
                .orElseGet(JsonObject::new);
        source.ifPresent(from -> requireClonable(from, domain));
        backup.ifPresent(from -> from.requireState("AVAILABLE"));
        capacity.takeVolume(compartment, domain, size);

        VolumeModel volume = new VolumeModel(
                cloud.newId("volume"), compartment, domain, source.orElse(null), backup.orElse(null), cloud.now());
        name.ifPresent(given -> volume.displayName = given);
        volume.sizeInGb = size;
        volume.vpusPerGb = vpus;
        volume.kmsKeyId = key.orElse(null);
        volume.tags = tags;
        volume.definedTags = definedTags;
        volume.hidesHydration = cloud.has(Quirk.HYDRATED_FIELD_ABSENT_UNTIL_TRUE);
        source.ifPresent(from -> from.clones.add(volume));
        backup.ifPresent(from -> from.restored.add(volume));
        return register(volume);
    }

    private static Optional<String> sourceId(JsonObject body, String wantedType) {
        Optional<JsonObject> details = body.object("sourceDetails");
        String type = details.map(source -> source.required("type")).orElse("volume");
        if (!type.equals("volume") && !type.equals("volumeBackup")) {
            throw ServiceError.unsupported("a source of type " + type);
        }
        return details.filter(unused -> type.equals(wantedType)).map(source -> source.required("id"));
    }

    private void requireClonable(VolumeModel source, String domain) {
        if (!source.domain.equals(domain)) {
            throw ServiceError.invalid("A clone must be in the availability domain of its source, " + source.domain);
        }
        source.requireState("AVAILABLE");
        if (cloud.has(Quirk.NO_CLONE_OF_HYDRATING_CLONE) && !source.isHydrated()) {
            throw ServiceError.incorrectState("Volume " + source.id + " is not hydrated yet");
        }
        long underWay = source.hydratingClones().stream()
                .filter(clone -> clone.is("PROVISIONING") || !cloud.has(Quirk.CLONE_SLOT_FREE_ONCE_AVAILABLE))
                .count();
        int most = source.liveAttachments().isEmpty() ? CLONES_OF_DETACHED : CLONES_OF_ATTACHED;
        if (underWay >= most) {
            throw cloud.overLimit(
                    "Volume " + source.id + " already has the maximum of " + most + " clones in progress");
        }
    }

    private static long size(JsonObject body, long otherwise, long least) {
        long size = body.number("sizeInGBs").orElse(otherwise);
        if (size < least || size > LARGEST_GB) {
            throw ServiceError.invalid("sizeInGBs must be from " + least + " to " + LARGEST_GB + ", not " + size);
        }
        return size;
    }

    private static long vpus(JsonObject body, long otherwise) {
        long vpus = body.number("vpusPerGB").orElse(otherwise);
        if (vpus < 0 || vpus > 120 || vpus % 10 != 0) {
            throw ServiceError.invalid("vpusPerGB must be a multiple of 10 from 0 to 120, not " + vpus);
        }
        return vpus;
    }
}
