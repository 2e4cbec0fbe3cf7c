package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.internal.wire.JsonObject;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A block volume. */
final class VolumeModel extends ResourceModel {
    final @Nullable VolumeModel source;
    final @Nullable BackupModel backup;
    final List<BackupModel> backups = new ArrayList<>();
    final List<VolumeModel> clones = new ArrayList<>();
    final List<AttachmentModel> attachments = new ArrayList<>();
    long sizeInGb;
    long vpusPerGb;

    @Nullable
    String kmsKeyId;

    Map<String, String> tags = Map.of();
    JsonObject definedTags = new JsonObject();
    boolean copied;
    boolean hidesHydration;

    private boolean wasAvailable;

    VolumeModel(
            String id,
            String compartmentId,
            String domain,
            @Nullable VolumeModel source,
            @Nullable BackupModel backup,
            Instant now) {
        super(id, compartmentId, domain, backup == null ? "PROVISIONING" : "RESTORING", now);
        this.source = source;
        this.backup = backup;
        this.copied = !hasSource();
    }

    void finishCopying() {
        copied = true;
        touch();
    }

    boolean isHydrated() {
        return copied && (!hasSource() || wasAvailable);
    }

    boolean hasSource() {
        return source != null || backup != null;
    }

    boolean readsFromSource() {
        return !isHydrated() && isAlive() && !is("FAULTY");
    }

    boolean isBeingBackedUp() {
        return backups.stream().anyMatch(BackupModel::inProgress);
    }

    @Override
    void enter(String state, Instant now) {
        super.enter(state, now);
        wasAvailable |= is("AVAILABLE");
    }

    boolean isUltraHighPerformance() {
        return vpusPerGb >= 30;
    }

    /** The clones that still read from this volume. */
    List<VolumeModel> hydratingClones() {
        clones.removeIf(clone -> !clone.readsFromSource());
        return clones;
    }

    List<AttachmentModel> liveAttachments() {
        return attachments.stream().filter(ResourceModel::isAlive).toList();
    }

    @Override
    public boolean concerns(String other) {
        return super.concerns(other) || (source != null && source.id.equals(other));
    }

    @Override
    JsonObject toJson() {
        return super.toJson()
                .put("sizeInGBs", sizeInGb)
                .put("sizeInMBs", sizeInGb * 1024)
                .put("vpusPerGB", vpusPerGb)
                .put("kmsKeyId", kmsKeyId)
                .put("isHydrated", (hidesHydration && !isHydrated()) ? null : isHydrated())
                .put("isAutoTuneEnabled", false)
                .put("sourceDetails", sourceDetails())
                .put("freeformTags", tags)
                .put("definedTags", definedTags)
                .put("systemTags", Map.of());
    }

    private @Nullable JsonObject sourceDetails() {
        if (backup != null) {
            return new JsonObject().put("type", "volumeBackup").put("id", backup.id);
        }
        return source == null ? null : new JsonObject().put("type", "volume").put("id", source.id);
    }
}
