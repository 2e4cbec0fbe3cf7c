package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Cloud;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.work.Context;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The volumes and attachments of some compartments. It is kept up to date by listings, so that watching a thousand
 * nodes costs hardly more requests than watching one. For one thread.
 */
final class View {
    static final Comparator<Attachment> OLDEST_FIRST =
            Comparator.comparing(Attachment::created).thenComparing(Attachment::id);

    private final Context context;
    private final Records<Volume> volumes;
    private final Records<Attachment> attachments;
    private final Set<String> sought = new HashSet<>();

    View(Context context, Collection<String> compartments) {
        Cloud cloud = context.cloud();
        this.context = context;
        this.volumes = new Records<>(
                context,
                new Records.Kind<>(
                        Volume::id,
                        View::stage,
                        volume -> Stream.ofNullable(volume.sourceVolumeId()).toList(),
                        cloud.volumes()::list,
                        cloud.volumes()::find));
        this.attachments = new Records<>(
                context,
                new Records.Kind<>(
                        Attachment::id,
                        View::stage,
                        attachment -> List.of(attachment.volumeId(), attachment.instanceId()),
                        cloud.attachments()::list,
                        cloud.attachments()::find));
        Stream.concat(compartments.stream(), context.compartments().stream()).forEach(compartment -> {
            coverVolumes(compartment);
            coverAttachments(compartment);
        });
    }

    private static int stage(Volume volume) {
        return switch (volume.state()) {
            case PROVISIONING, RESTORING, UNKNOWN -> 0;
            case AVAILABLE -> volume.copying() ? 1 : 2;
            case FAULTY -> 3;
            case TERMINATING -> 4;
            case TERMINATED -> Records.Kind.DEAD;
        };
    }

    private static int stage(Attachment attachment) {
        return switch (attachment.state()) {
            case ATTACHING -> 0;
            case ATTACHED -> 1;
            case DETACHING -> 2;
            case DETACHED -> Records.Kind.DEAD;
        };
    }

    /** Watches the attachments of an instance too. */
    void cover(Instance instance) {
        attachments.cover(instance.compartmentId());
    }

    void coverAttachments(String compartmentId) {
        attachments.cover(compartmentId);
    }

    void coverVolumes(String compartmentId) {
        volumes.cover(compartmentId);
    }

    /** Where attachments are looked for. */
    Set<String> compartments() {
        return attachments.compartments();
    }

    Set<String> volumeCompartments() {
        return volumes.compartments();
    }

    void note(Volume volume) {
        volumes.cover(volume.compartmentId());
        volumes.note(volume);
    }

    void note(Attachment attachment) {
        attachments.note(attachment);
    }

    void refreshVolumes() {
        volumes.refresh();
    }

    void refreshAttachments() {
        attachments.refresh();
    }

    /** Makes sure that all was looked at since this reading of the clock, waiting for that moment if need be. */
    void lookAfter(long nanoTime) {
        long wait = nanoTime - context.time().nanoTime();
        if (wait > 0) {
            context.time().sleep(Duration.ofNanos(wait));
        }
        if (!attachments.listedSince(nanoTime)) {
            attachments.refresh();
        }
        if (!volumes.listedSince(nanoTime)) {
            volumes.refresh();
        }
        followAttachments();
    }

    void look() {
        attachments.refresh();
        volumes.refresh();
        followAttachments();
    }

    /** A share's attachment leads to its clone even where that is in another compartment, or not listed yet. */
    private void followAttachments() {
        int covered = volumes.compartments().size();
        for (Attachment attachment : attachments.all()) {
            String volumeId = attachment.volumeId();
            if (attachment.name().startsWith("fanfleet:") && !volumes.knows(volumeId) && sought.add(volumeId)) {
                context.cloud().volumes().find(volumeId).ifPresent(this::note);
            }
        }
        if (volumes.compartments().size() > covered) {
            volumes.refresh();
        }
    }

    boolean lookedSince(long nanoTime) {
        return volumes.listedSince(nanoTime) && attachments.listedSince(nanoTime);
    }

    Optional<Volume> volume(String id) {
        return volumes.get(id);
    }

    Collection<Volume> volumes() {
        return volumes.all();
    }

    List<Volume> clonesOf(String volumeId) {
        return volumes.referringTo(volumeId);
    }

    /** How many clones of the volume, anyone's, are still being copied. */
    int copiesOf(String volumeId) {
        return (int) clonesOf(volumeId).stream().filter(Volume::copying).count();
    }

    Optional<Attachment> attachment(String id) {
        return attachments.get(id);
    }

    Collection<Attachment> attachments() {
        return attachments.all();
    }

    /** The attachments of a volume or of an instance, short of DETACHED. */
    List<Attachment> attachmentsOf(String id) {
        return attachments.referringTo(id);
    }
}
