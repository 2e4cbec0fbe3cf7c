package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.internal.wire.JsonObject;
import dev.fanfleet.testkit.internal.wire.ServiceError;
import java.util.Optional;

/** What an attach request asked for. */
record AttachOptions(
        String type,
        Optional<String> device,
        boolean readOnly,
        boolean shareable,
        boolean chap,
        boolean agentLogin,
        boolean paravirtualizedEncryption,
        boolean bareMetalEncryption) {
    static final String ISCSI = "iscsi";
    static final String PARAVIRTUALIZED = "paravirtualized";

    static AttachOptions read(JsonObject body, InstanceModel instance, boolean readOnlyIsShareable) {
        String asked = body.required("type");
        String type = switch (asked) {
            case ISCSI, PARAVIRTUALIZED, "emulated" -> asked;
            case "service_determined" -> instance.isBareMetal() ? ISCSI : PARAVIRTUALIZED;
            default -> throw ServiceError.invalid("Unknown attachment type " + asked);
        };
        boolean readOnly = body.flag("isReadOnly");
        return new AttachOptions(
                type,
                body.text("device"),
                readOnly,
                body.flag("isShareable") || (readOnly && readOnlyIsShareable),
                body.flag("useChap"),
                body.flag("isAgentAutoIscsiLoginEnabled"),
                body.flag("isPvEncryptionInTransitEnabled"),
                body.text("encryptionInTransitType").orElse("NONE").equals("BM_ENCRYPTION_IN_TRANSIT"));
    }

    boolean isIscsi() {
        return type.equals(ISCSI);
    }
}
