package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.NewVolume;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.plan.Layout;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Makes the clones and attachments of one layout, each as early as the service allows. */
final class Build {
    final Coordinator coordinator;
    final Survey survey;
    final Ledger ledger;
    final Confirmation confirmation;
    final Progress cloned;
    final Progress attached;

    private final Changes changes;
    private final List<VolumeStep> volumes = new ArrayList<>();
    private final List<AttachStep> attachments = new ArrayList<>();

    Build(Coordinator coordinator, Survey survey, Ledger ledger, Confirmation confirmation, Changes changes) {
        this.confirmation = confirmation;
        this.coordinator = coordinator;
        this.survey = survey;
        this.ledger = ledger;
        this.changes = changes;
        Layout layout = changes.layout();
        List<Attachment> begun =
                changes.serving().stream().filter(Attachment::changing).toList();
        Events events = coordinator.context.events();
        this.cloned = new Progress(events, "clone", layout.newClones(), "clone", "Making", "ready");
        this.attached =
                new Progress(events, "attach", layout.joining() + begun.size(), "node", "Attaching", "attached");
    }

    /** Runs until every node is attached or has failed, or {@code check} throws. */
    void run(Runnable check) {
        List<Layout.Part> parts = changes.layout().parts();
        Set<Integer> parents = parts.stream()
                .filter(part -> !part.exists())
                .map(Layout.Part::parent)
                .collect(Collectors.toSet());
        List<Coordinator.Step> steps = new ArrayList<>();
        for (Layout.Part part : parts) {
            VolumeStep volume = new VolumeStep(this, part, part.exists() ? null : volumes.get(part.parent()));
            if (!part.joining().isEmpty() || parents.contains(volumes.size())) {
                steps.add(volume);
            }
            volumes.add(volume);
            part.joining().forEach(node -> attachments.add(new AttachStep(this, node(node), volume, null)));
        }
        changes.serving().stream()
                .filter(Attachment::changing)
                .forEach(begun ->
                        attachments.add(new AttachStep(this, node(begun.instanceId()), volumes.get(0), begun.id())));
        steps.addAll(attachments);
        coordinator.run(steps, check);
        cloned.finish();
        attached.finish();
    }

    /** The errors of requests that were under way when the run was stopped. */
    List<RuntimeException> lateErrors() {
        attachments.forEach(AttachStep::reportLastingError);
        return volumes.stream()
                .flatMap(volume -> volume.lastingError().stream())
                .toList();
    }

    /** Nothing is left for the clone to inherit, since what it would inherit is not documented. */
    NewVolume clone(String parentId, String suffix) {
        Volume dataset = survey.dataset;
        Map<String, String> tags = survey.cloneTags();
        tags.putAll(survey.label.tags(dataset.id(), parentId));
        Map<String, Map<String, Object>> definedTags = new HashMap<>(dataset.definedTags());
        definedTags.remove("Oracle-Tags"); // who made it and when, which the service fills in
        return new NewVolume(
                survey.cloneCompartment(),
                dataset.availabilityDomain(),
                dataset.name().replaceFirst("(?s)(.{150}).+", "$1") + "-" + survey.share.name() + "-" + suffix,
                dataset.sizeGb(),
                dataset.vpusPerGb(),
                dataset.kmsKeyId(),
                parentId,
                dataset.placementGroupId(),
                tags,
                definedTags);
    }

    private Instance node(String id) {
        return survey.fleet.find(id).orElseThrow();
    }
}
