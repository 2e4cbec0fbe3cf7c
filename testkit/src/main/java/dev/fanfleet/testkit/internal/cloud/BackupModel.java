package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.internal.wire.JsonObject;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A backup of a block volume. It belongs to the region, so only tests see its volume's availability domain. */
final class BackupModel extends ResourceModel {
    final VolumeModel volume;
    /** The backup in another region that this is a copy of. */
    final @Nullable BackupModel original;

    final List<VolumeModel> restored = new ArrayList<>();
    final long sizeInGb;
    String type = "INCREMENTAL";

    @Nullable
    String kmsKeyId;

    Map<String, String> tags = Map.of();
    JsonObject definedTags = new JsonObject();

    BackupModel(String id, VolumeModel volume, @Nullable BackupModel original, Instant now) {
        super(id, volume.compartmentId, volume.domain, original == null ? "REQUEST_RECEIVED" : "CREATING", now);
        this.volume = volume;
        this.original = original;
        this.sizeInGb = original == null ? volume.sizeInGb : original.sizeInGb;
    }

    boolean inProgress() {
        return is("REQUEST_RECEIVED") || is("CREATING");
    }

    @Override
    public boolean concerns(String other) {
        return super.concerns(other) || volume.id.equals(other);
    }

    @Override
    public JsonObject snapshot() {
        return toJson().put("availabilityDomain", domain);
    }

    @Override
    JsonObject toJson() {
        JsonObject common = commonJson();
        return common.put("availabilityDomain", null)
                .put("timeRequestReceived", common.required("timeCreated"))
                .put("volumeId", volume.id)
                .put("sourceVolumeBackupId", original == null ? null : original.id)
                .put("type", type)
                .put("sourceType", "MANUAL")
                .put("sizeInGBs", sizeInGb)
                .put("sizeInMBs", sizeInGb * 1024)
                .put("kmsKeyId", kmsKeyId)
                .put("freeformTags", tags)
                .put("definedTags", definedTags)
                .put("systemTags", Map.of());
    }
}
