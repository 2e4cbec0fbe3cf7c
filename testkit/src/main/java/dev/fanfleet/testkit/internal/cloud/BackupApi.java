package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.Transition;
import dev.fanfleet.testkit.internal.wire.JsonObject;
import dev.fanfleet.testkit.internal.wire.ParsedRequest;
import dev.fanfleet.testkit.internal.wire.Response;
import dev.fanfleet.testkit.internal.wire.ServiceError;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The operations on volume backups. */
public final class BackupApi extends ResourceApi<BackupModel> {
    private static final int COPIES_AT_ONCE = 10;

    /** Copies of this region's backups that other regions may still be receiving. */
    private final List<BackupModel> outgoing = new ArrayList<>();

    BackupApi(CloudModel cloud) {
        super(cloud, BackupModel.class);
    }

    public ResourceModel create(JsonObject body) {
        VolumeModel volume = cloud.find(VolumeModel.class, body.required("volumeId"));
        String type = body.text("type").orElse("INCREMENTAL");
        if (!Set.of("FULL", "INCREMENTAL").contains(type)) {
            throw ServiceError.invalid("type must be FULL or INCREMENTAL, not " + type);
        }
        volume.requireState("AVAILABLE");
        if (volume.isBeingBackedUp()) {
            throw ServiceError.conflict("Volume " + volume.id + " already has a backup in progress");
        }
        BackupModel backup = new BackupModel(cloud.newId("volumebackup"), volume, null, cloud.now());
        NameAndTagLimits.displayName(body).ifPresent(name -> backup.displayName = name);
        backup.type = type;
        backup.kmsKeyId = Tenancy.key(body).orElse(volume.kmsKeyId);
        backup.tags = NameAndTagLimits.tagsOnTopOf(volume.tags, body);
        backup.definedTags = body.object("definedTags").orElse(volume.definedTags);
        volume.backups.add(backup);
        return begin(Transition.BACKUP, backup);
    }

    /** The copy is made in the destination region, which alone knows its id. */
    public ResourceModel copy(ParsedRequest call) {
        BackupModel original = target(call);
        JsonObject body = call.body();
        CloudModel destination = cloud.otherRegion(body.required("destinationRegion"));
        Optional<String> key = Tenancy.key(body);
        if (key.isPresent() && key.get().equals(original.kmsKeyId)) {
            throw ServiceError.invalid("kmsKeyId must be a key of the destination region");
        }
        original.requireState("AVAILABLE");
        if (copiesInProgress().size() >= COPIES_AT_ONCE) {
            throw cloud.overLimit("Only 10 backups can be copied from a region at a time");
        }
        BackupModel copy =
                new BackupModel(destination.newId("volumebackup"), original.volume, original, destination.now());
        copy.displayName = NameAndTagLimits.displayName(body).orElse(original.displayName);
        copy.type = original.type;
        copy.kmsKeyId = key.orElse(null);
        copy.tags = original.tags;
        copy.definedTags = original.definedTags;
        outgoing.add(copy);
        return destination.backups.begin(Transition.COPY_BACKUP, copy);
    }

    public Response list(ParsedRequest call) {
        return new Paginator(cloud, call)
                .ofResources(
                        inCompartment(call),
                        backup -> call.matches("volumeId", backup.volume.id)
                                && call.matches(
                                        "sourceVolumeBackupId", backup.original == null ? null : backup.original.id));
    }

    public Response delete(ParsedRequest call) {
        BackupModel backup = target(call);
        backup.requireState("AVAILABLE", "FAULTY");
        if (backup.restored.stream().anyMatch(VolumeModel::readsFromSource)
                || copiesInProgress().stream().anyMatch(copy -> backup.equals(copy.original))) {
            throw ServiceError.conflict("Backup " + backup.id + " cannot be deleted while it is being read");
        }
        cloud.move(backup, "TERMINATING");
        Runnable terminate = () -> {
            cloud.move(backup, "TERMINATED");
            cloud.fire(LifecycleHook.BACKUP_DELETED, backup);
        };
        cloud.begin(Transition.DELETE_BACKUP, backup, terminate, () -> cloud.move(backup, "FAULTY"));
        return Response.NO_CONTENT;
    }

    private BackupModel begin(Transition transition, BackupModel backup) {
        register(backup);
        cloud.begin(transition, backup, () -> cloud.move(backup, "AVAILABLE"), () -> cloud.move(backup, "FAULTY"));
        cloud.fire(LifecycleHook.BACKUP_CREATED, backup);
        return backup;
    }

    private List<BackupModel> copiesInProgress() {
        cloud.catchUpOtherRegions();
        outgoing.removeIf(copy -> !copy.inProgress());
        return outgoing;
    }
}
