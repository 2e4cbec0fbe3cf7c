package dev.fanfleet.testkit;

import dev.fanfleet.testkit.internal.wire.JsonObject;
import java.util.Optional;

/** A volume attachment of the {@link OciSimulator} at one moment. Immutable. */
public final class SimulatedAttachment extends SimulatedResource {
    SimulatedAttachment(JsonObject json) {
        super(json);
    }

    /** The volume. */
    public String volumeId() {
        return json.required("volumeId");
    }

    /** The instance. */
    public String instanceId() {
        return json.required("instanceId");
    }

    /** The type as the API spells it, such as {@code iscsi} or {@code paravirtualized}. */
    public String type() {
        return json.required("attachmentType");
    }

    /** The consistent device path, if one was asked for. */
    public Optional<String> device() {
        return json.text("device");
    }

    /** Whether the instance can only read. */
    public boolean readOnly() {
        return json.flag("isReadOnly");
    }

    /** Whether other instances may hold the volume too. */
    public boolean shareable() {
        return json.flag("isShareable");
    }

    /** Whether the service gave it several paths. */
    public boolean multipath() {
        return json.flag("isMultipath");
    }

    /** Whether encryption in transit was asked for. */
    public boolean encryptedInTransit() {
        return json.flag("isPvEncryptionInTransitEnabled")
                || !json.text("encryptionInTransitType").orElse("NONE").equals("NONE");
    }

    /** Whether the Oracle Cloud Agent was asked to log in. */
    public boolean agentLogin() {
        return json.flag("isAgentAutoIscsiLoginEnabled");
    }

    /** The state of the agent's login, for iSCSI. */
    public Optional<String> loginState() {
        return json.text("iscsiLoginState");
    }

    /** The iSCSI target, once attached. */
    public Optional<String> iqn() {
        return json.text("iqn");
    }

    /** The iSCSI portal as {@code address:port}, once attached. Nothing listens there. */
    public Optional<String> portal() {
        return json.text("ipv4")
                .map(address -> address + ":" + json.number("port").orElseThrow());
    }

    /** The CHAP user, once attached, if CHAP was asked for. */
    public Optional<String> chapUsername() {
        return json.text("chapUsername");
    }

    /** The CHAP secret, once attached, if CHAP was asked for. */
    public Optional<String> chapSecret() {
        return json.text("chapSecret");
    }

    /** A line for messages. */
    @Override
    public String toString() {
        return "attachment " + name() + " (" + volumeId() + " on " + instanceId() + ", " + state() + ", " + id() + ")";
    }
}
