package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.internal.wire.JsonObject;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.UUID;
import java.util.stream.IntStream;

/** A simulated attachment of one volume to one instance. */
final class AttachmentModel extends ResourceModel {
    private static final int ISCSI_PORT = 3260;
    private static final int EXTRA_PATHS = 4;

    final VolumeModel volume;
    final InstanceModel instance;
    final AttachOptions options;
    final boolean multipath;

    private final int portal;
    private String loginState = "UNKNOWN";

    AttachmentModel(String id, VolumeModel volume, InstanceModel instance, AttachOptions options, Instant now) {
        super(id, instance.compartmentId, instance.domain, "ATTACHING", now);
        this.volume = volume;
        this.instance = instance;
        this.options = options;
        this.portal = 2 + instance.attachments.size() % 250;
        // If any of these is missing, the service silently gives a single path.
        this.multipath = volume.isUltraHighPerformance()
                && instance.isMultipathCapable()
                && options.device().isPresent()
                && (!options.isIscsi() || instance.spec.blockVolumePlugin());
    }

    boolean isLoggedInByAgent() {
        return options.isIscsi() && instance.spec.blockVolumePlugin() && (multipath || options.agentLogin());
    }

    void setLoginState(String state) {
        loginState = state;
        touch();
    }

    boolean isChanging() {
        return is("ATTACHING") || is("DETACHING");
    }

    @Override
    public boolean concerns(String other) {
        return super.concerns(other) || volume.id.equals(other) || instance.id.equals(other);
    }

    @Override
    JsonObject toJson() {
        JsonObject json = super.toJson()
                .put("attachmentType", options.type())
                .put("instanceId", instance.id)
                .put("volumeId", volume.id)
                .put("device", options.device().orElse(null))
                .put("isReadOnly", options.readOnly())
                .put("isShareable", options.shareable())
                .put("isPvEncryptionInTransitEnabled", options.paravirtualizedEncryption())
                .put("isVolumeCreatedDuringLaunch", false)
                .put("isMultipath", multipath);
        return options.isIscsi() ? withIscsi(json) : json;
    }

    private JsonObject withIscsi(JsonObject json) {
        json.put("iscsiLoginState", loginState)
                .put("isAgentAutoIscsiLoginEnabled", options.agentLogin())
                .put("encryptionInTransitType", options.bareMetalEncryption() ? "BM_ENCRYPTION_IN_TRANSIT" : "NONE");
        if (is("ATTACHING")) {
            return json;
        }
        if (options.chap()) {
            json.put("chapUsername", volume.id)
                    .put("chapSecret", uuid("chap" + id).replace("-", ""));
        }
        if (multipath) {
            json.putAll(
                    "multipathDevices",
                    IntStream.rangeClosed(1, EXTRA_PATHS)
                            .mapToObj(path -> target(new JsonObject(), path))
                            .toList());
        }
        return target(json, 0);
    }

    /** Uses loopback addresses, so that a test that does not fake iSCSI reaches no other host. */
    private JsonObject target(JsonObject json, int path) {
        return json.put("iqn", "iqn.2015-12.com.oracleiaas:" + uuid(id))
                .put("ipv4", "127.254." + (2 + path) + "." + portal)
                .put("port", ISCSI_PORT);
    }

    private static String uuid(String seed) {
        return UUID.nameUUIDFromBytes(seed.getBytes(StandardCharsets.UTF_8)).toString();
    }
}
