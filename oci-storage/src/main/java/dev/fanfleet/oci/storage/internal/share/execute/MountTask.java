package dev.fanfleet.oci.storage.internal.share.execute;

import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.time.Poller;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.host.BeingDetachedException;
import dev.fanfleet.oci.storage.internal.host.DetachMark;
import dev.fanfleet.oci.storage.internal.host.Disk;
import dev.fanfleet.oci.storage.internal.host.MountPointHeldException;
import dev.fanfleet.oci.storage.internal.share.step.Step;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Mounts the dataset on a node, unless another process is detaching it. */
final class MountTask extends Task {
    private static final Duration MARK_POLL_INTERVAL = Duration.ofSeconds(2);

    private final Step.Mount step;
    private List<Attachment> attachments;
    private Map<String, Volume> volumes = Map.of();

    MountTask(TaskContext context, Step.Mount step) {
        super(context);
        this.step = step;
        this.attachments = step.attachments();
        attachments.forEach(context.expected()::add);
    }

    @Override
    Status advance() {
        if (attachments.isEmpty()) {
            List<AwaitAttachmentTask> attaching = context.attaching(step.node());
            if (!attaching.stream().allMatch(task -> task.ended)) {
                return Status.WAITING;
            }
            // An attachment may have been taken over from a process that died, and have other options.
            attachments = attaching.stream()
                    .flatMap(task -> task.attached.stream())
                    .filter(held -> step.policy().mismatch(held).isEmpty())
                    .toList();
            if (attachments.size() < attaching.size()) {
                return Status.ENDED;
            }
        }
        if (volumes.isEmpty()) {
            volumes = attachments.stream()
                    .flatMap(held -> cache.volume(held.volumeId()).stream())
                    .collect(Collectors.toMap(Volume::id, volume -> volume));
        }
        if (retry.pausesAfter(MountPointHeldException.class, context.waits().mountPointHeld(), this::warnOfWait)) {
            return Status.WAITING;
        }
        Map<String, Volume> known = volumes;
        if (!retry.runOnce(() -> mount(known), changed -> attachments.forEach(context.journal()::mounted))) {
            return Status.WAITING;
        }
        context.progress().add(StepProgress.Kind.MOUNT, step.node().id());
        return Status.ENDED;
    }

    @Override
    void fail(RuntimeException error) {
        Optional<Attachment> lost = firstLost();
        if (lost.isPresent()) {
            context.expected().lost(lost.get());
        } else if (error instanceof BeingDetachedException) {
            throw new SecondWriterException(String.valueOf(error.getMessage()));
        } else {
            failLate(error);
        }
    }

    @Override
    void failLate(RuntimeException error) {
        context.journal().failNode(step.node().id(), error);
    }

    /** Runs on a worker. If the disk has a {@link DetachMark}, this waits to see whether the detach comes. */
    private boolean mount(Map<String, Volume> known) {
        NodeDisks disks = context.disks();
        List<Disk> parts = attachments.stream()
                .map(held -> disks.toLogIn(
                        held,
                        Optional.ofNullable(known.get(held.volumeId())),
                        step.policy().wanted().chap()))
                .toList();
        List<String> ids = attachments.stream().map(Attachment::id).toList();
        try {
            return disks.on(step.node(), node -> node.mount(parts, step.point(), ids, ""));
        } catch (BeingDetachedException marked) {
            context.services()
                    .events()
                    .warning(
                            "mount",
                            "A release unmounted the disk of " + step.node() + " a moment ago. Waiting up to "
                                    + MessageText.duration(marked.remaining()) + " to see whether it is detached.");
            Poller poller = Poller.every(context.services().time(), MARK_POLL_INTERVAL);
            if (poller.until(marked.remaining(), () -> firstLost().isPresent())) {
                throw marked;
            }
            return disks.on(step.node(), node -> node.mount(parts, step.point(), ids, marked.mark()));
        }
    }

    private void warnOfWait() {
        context.services()
                .events()
                .warning(
                        "mount",
                        "Another share is mounted at " + step.point().path() + " on " + step.node() + ". Waiting up to "
                                + MessageText.duration(context.waits().mountPointHeld()) + " for it to go.");
    }

    private Optional<Attachment> firstLost() {
        return attachments.stream()
                .filter(held -> !cloud.attachments().isLive(held))
                .findFirst();
    }
}
