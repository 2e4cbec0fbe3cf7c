package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.Quirk;
import dev.fanfleet.testkit.Transition;
import dev.fanfleet.testkit.internal.wire.Call;
import dev.fanfleet.testkit.internal.wire.Json;
import dev.fanfleet.testkit.internal.wire.Refusal;
import dev.fanfleet.testkit.internal.wire.Response;
import java.util.List;
import java.util.Optional;

/** The operations on volume attachments. */
public final class Attachments {
    private final Cloud cloud;
    private final Index<Attachment> byCompartment = new Index<>();

    Attachments(Cloud cloud) {
        this.cloud = cloud;
    }

    public Resource attach(Json body) {
        Attachment attachment = add(body);
        cloud.begin(
                Transition.ATTACH,
                attachment,
                () -> finishAttaching(attachment),
                () -> cloud.move(attachment, "DETACHED"));
        return attachment;
    }

    /** Attaches at once, under the same rules. */
    public Resource arrange(Json body) {
        Attachment attachment = add(body);
        finishAttaching(attachment);
        attachment.markArranged();
        return attachment;
    }

    public Response get(Call call) {
        return cloud.find(Attachment.class, call.id()).toResponse();
    }

    public Response list(Call call) {
        String compartment = Tenancy.compartment(call.requiredQuery("compartmentId"));
        List<Attachment> candidates = call.query("instanceId")
                .map(id -> cloud.lookUp(Instance.class, id)
                        .map(found -> found.attachments)
                        .orElse(List.of()))
                .or(() -> call.query("volumeId")
                        .map(id -> cloud.lookUp(Volume.class, id)
                                .map(found -> found.attachments)
                                .orElse(List.of())))
                .orElseGet(() -> byCompartment.get(compartment));
        return new Pages(cloud, call)
                .ofResources(
                        candidates,
                        attachment -> attachment.compartmentId.equals(compartment)
                                && call.admits("volumeId", attachment.volume.id));
    }

    public Response detach(Call call) {
        Attachment attachment = cloud.find(Attachment.class, call.id());
        attachment.requireMatch(call);
        attachment.requireState("ATTACHED");
        if (cloud.has(Quirk.NO_DETACH_FROM_STOPPED_INSTANCE)) {
            attachment.instance.requireState("RUNNING");
        }
        if (cloud.has(Quirk.NO_DETACH_WHILE_BEING_CLONED)
                && !attachment.volume.hydratingClones().isEmpty()) {
            throw Refusal.conflict("Volume " + attachment.volume.id + " is being cloned");
        }
        AttachRules.requireIdle(cloud, attachment.instance);
        cloud.move(attachment, "DETACHING");
        cloud.begin(Transition.DETACH, attachment, () -> end(attachment), () -> cloud.move(attachment, "ATTACHED"));
        return Response.NO_CONTENT;
    }

    /** Detaches at once, whatever its state. */
    public void detachNow(String id) {
        end(cloud.find(Attachment.class, id));
    }

    void end(Attachment attachment) {
        if (!attachment.isAlive()) {
            return;
        }
        boolean wasPresent = !attachment.is("ATTACHING");
        if (attachment.isLoggedInByAgent()) {
            attachment.setLoginState("LOGOUT_SUCCEEDED");
        }
        cloud.move(attachment, "DETACHED");
        if (wasPresent) {
            cloud.reach(Milestone.DETACHED, attachment);
        }
    }

    private Attachment add(Json body) {
        Instance instance = cloud.find(Instance.class, body.required("instanceId"));
        Volume volume = cloud.find(Volume.class, body.required("volumeId"));
        AttachOptions options = AttachOptions.read(body, instance, cloud.has(Quirk.READ_ONLY_IMPLIES_SHAREABLE));
        Optional<String> name = Labels.displayName(body);
        new AttachRules(cloud, volume, instance, options).check();

        Attachment attachment = new Attachment(cloud.newId("volumeattachment"), volume, instance, options, cloud.now());
        name.ifPresent(given -> attachment.displayName = given);
        volume.attachments.add(attachment);
        instance.attachments.add(attachment);
        byCompartment.add(attachment.compartmentId, attachment);
        cloud.register(attachment);
        return attachment;
    }

    private void finishAttaching(Attachment attachment) {
        cloud.move(attachment, "ATTACHED");
        if (attachment.isLoggedInByAgent()) {
            attachment.setLoginState("LOGGING_IN");
            cloud.begin(
                    Transition.AGENT_LOGIN,
                    attachment,
                    () -> {
                        attachment.setLoginState("LOGIN_SUCCEEDED");
                        cloud.reach(Milestone.AGENT_LOGGED_IN, attachment);
                    },
                    () -> attachment.setLoginState("LOGIN_FAILED"));
        }
        cloud.reach(Milestone.ATTACHED, attachment);
    }
}
