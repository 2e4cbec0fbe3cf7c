package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.InstanceSpec;
import dev.fanfleet.testkit.internal.wire.JsonObject;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A compute instance with one primary VNIC. */
final class InstanceModel extends ResourceModel {
    private static final int MULTIPATH_OCPUS = 16;
    private static final Map<String, Integer> OCPUS_OF_SHAPES = Map.of(
            "VM.GPU.A10.1", 15, "VM.GPU.A10.2", 30, "VM.GPU2.1", 12, "VM.GPU3.1", 6, "VM.GPU3.2", 12, "VM.GPU3.4", 24);

    final InstanceSpec spec;
    final List<AttachmentModel> attachments = new ArrayList<>();
    String privateIp;
    Map<String, String> tags = Map.of();
    Map<String, String> metadata = Map.of();

    @Nullable
    String computeClusterId;

    InstanceModel(String id, InstanceSpec spec, String privateIp, Instant now) {
        super(id, spec.compartment(), spec.availabilityDomain(), "PROVISIONING", now);
        this.spec = spec;
        this.privateIp = privateIp;
    }

    boolean isBareMetal() {
        return spec.shape().startsWith("BM.");
    }

    boolean isMultipathCapable() {
        return spec.multipath() && (isBareMetal() || ocpus().orElse(MULTIPATH_OCPUS) >= MULTIPATH_OCPUS);
    }

    private Optional<Integer> ocpus() {
        return spec.ocpus().isPresent()
                ? Optional.of(spec.ocpus().getAsInt())
                : Optional.ofNullable(OCPUS_OF_SHAPES.get(spec.shape()));
    }

    List<AttachmentModel> liveAttachments() {
        return attachments.stream().filter(ResourceModel::isAlive).toList();
    }

    @Override
    public JsonObject snapshot() {
        return toJson().put("privateIp", privateIp);
    }

    @Override
    JsonObject toJson() {
        JsonObject plugin = new JsonObject()
                .put("name", "Block Volume Management")
                .put("desiredState", spec.blockVolumePlugin() ? "ENABLED" : "DISABLED");
        JsonObject launchOptions = new JsonObject()
                .put("isPvEncryptionInTransitEnabled", spec.encryptionInTransit())
                .put("isConsistentVolumeNamingEnabled", spec.consistentDevicePaths());
        JsonObject shapeConfig = new JsonObject().put("ocpus", ocpus().orElse(null));
        spec.ocpus().ifPresent(count -> shapeConfig.put("networkingBandwidthInGbps", count));
        return super.toJson()
                .put("shapeConfig", shapeConfig)
                .put("shape", spec.shape())
                .put("region", "phx")
                .put("freeformTags", tags)
                .put("definedTags", Map.of())
                .put("metadata", metadata)
                .put("agentConfig", new JsonObject().putAll("pluginsConfig", List.of(plugin)))
                .put("launchOptions", launchOptions);
    }
}
