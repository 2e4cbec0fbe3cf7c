package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.Quirk;
import dev.fanfleet.testkit.Transition;
import dev.fanfleet.testkit.internal.wire.JsonObject;
import dev.fanfleet.testkit.internal.wire.ParsedRequest;
import dev.fanfleet.testkit.internal.wire.Response;
import dev.fanfleet.testkit.internal.wire.ServiceError;
import java.util.List;
import java.util.Optional;

/** The operations on volume attachments. */
public final class AttachmentApi extends ResourceApi<AttachmentModel> {

    AttachmentApi(CloudModel cloud) {
        super(cloud, AttachmentModel.class);
    }

    public ResourceModel attach(JsonObject body) {
        AttachmentModel attachment = add(body);
        Runnable fail = () -> cloud.move(attachment, "DETACHED");
        cloud.begin(Transition.ATTACH, attachment, () -> finishAttaching(attachment), fail);
        return attachment;
    }

    /** Attaches at once, under the same rules. */
    public ResourceModel addExisting(JsonObject body) {
        AttachmentModel attachment = add(body);
        finishAttaching(attachment);
        attachment.markPreexisting();
        return attachment;
    }

    public Response list(ParsedRequest call) {
        String compartment = call.requiredQuery("compartmentId");
        List<AttachmentModel> candidates = inCompartment(call);
        if (call.query("instanceId").isPresent()) {
            Optional<InstanceModel> instance = cloud.lookUp(InstanceModel.class, call.requiredQuery("instanceId"));
            candidates = instance.map(found -> found.attachments).orElse(List.of());
        } else if (call.query("volumeId").isPresent()) {
            Optional<VolumeModel> volume = cloud.lookUp(VolumeModel.class, call.requiredQuery("volumeId"));
            candidates = volume.map(found -> found.attachments).orElse(List.of());
        }
        return new Paginator(cloud, call)
                .ofResources(
                        candidates,
                        found -> found.compartmentId.equals(compartment) && call.matches("volumeId", found.volume.id));
    }

    public Response detach(ParsedRequest call) {
        AttachmentModel attachment = target(call);
        attachment.requireState("ATTACHED");
        if (cloud.has(Quirk.NO_DETACH_FROM_STOPPED_INSTANCE)) {
            attachment.instance.requireState("RUNNING");
        }
        if (cloud.has(Quirk.NO_DETACH_WHILE_BEING_CLONED)
                && !attachment.volume.hydratingClones().isEmpty()) {
            throw ServiceError.conflict("Volume " + attachment.volume.id + " is being cloned");
        }
        AttachRules.requireIdle(cloud, attachment.instance);
        cloud.move(attachment, "DETACHING");
        cloud.begin(Transition.DETACH, attachment, () -> end(attachment), () -> cloud.move(attachment, "ATTACHED"));
        return Response.NO_CONTENT;
    }

    /** Detaches at once, whatever its state. */
    public void detachNow(String id) {
        end(cloud.find(AttachmentModel.class, id));
    }

    void end(AttachmentModel attachment) {
        if (!attachment.isAlive()) {
            return;
        }
        boolean wasPresent = !attachment.is("ATTACHING");
        cloud.move(attachment, "DETACHED");
        if (attachment.isLoggedInByAgent()) {
            attachment.setLoginState("LOGGING_OUT");
            cloud.begin(
                    Transition.AGENT_LOGOUT,
                    attachment,
                    () -> attachment.setLoginState("LOGOUT_SUCCEEDED"),
                    () -> attachment.setLoginState("LOGOUT_FAILED"));
        }
        if (wasPresent) {
            cloud.fire(LifecycleHook.DETACHED, attachment);
        }
    }

    private AttachmentModel add(JsonObject body) {
        InstanceModel instance = cloud.find(InstanceModel.class, body.required("instanceId"));
        VolumeModel volume = cloud.find(VolumeModel.class, body.required("volumeId"));
        AttachOptions options = AttachOptions.read(body, instance, cloud.has(Quirk.READ_ONLY_IMPLIES_SHAREABLE));
        Optional<String> name = NameAndTagLimits.displayName(body);
        new AttachRules(cloud, volume, instance, options).check();

        AttachmentModel attachment =
                new AttachmentModel(cloud.newId("volumeattachment"), volume, instance, options, cloud.now());
        name.ifPresent(given -> attachment.displayName = given);
        volume.attachments.add(attachment);
        instance.attachments.add(attachment);
        return register(attachment);
    }

    private void finishAttaching(AttachmentModel attachment) {
        cloud.move(attachment, "ATTACHED");
        if (attachment.isLoggedInByAgent()) {
            attachment.setLoginState("LOGGING_IN");
            Runnable logIn = () -> {
                attachment.setLoginState("LOGIN_SUCCEEDED");
                cloud.fire(LifecycleHook.AGENT_LOGGED_IN, attachment);
            };
            cloud.begin(Transition.AGENT_LOGIN, attachment, logIn, () -> attachment.setLoginState("LOGIN_FAILED"));
        }
        cloud.fire(LifecycleHook.ATTACHED, attachment);
    }
}
