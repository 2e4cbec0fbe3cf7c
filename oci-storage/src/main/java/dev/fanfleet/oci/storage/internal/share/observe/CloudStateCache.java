package dev.fanfleet.oci.storage.internal.share.observe;

import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.OciClients;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.share.label.ShareLabel;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The volumes and attachments of some compartments, as last listed. Not thread-safe. */
public final class CloudStateCache {
    private final StorageServices services;
    private final ResourceCache<Volume> volumes;
    private final ResourceCache<Attachment> attachments;
    private final Set<String> volumesLookedUp = new HashSet<>();

    public CloudStateCache(StorageServices services) {
        OciClients cloud = services.cloud();
        this.services = services;
        this.volumes = new ResourceCache<>(services, cloud.volumes()::list, cloud.volumes()::find);
        this.attachments = new ResourceCache<>(services, cloud.attachments()::list, cloud.attachments()::find);
        services.compartments().forEach(this::watch);
    }

    /** Adds a compartment to those that are listed. */
    public void watch(String compartmentId) {
        watchVolumes(compartmentId);
        watchAttachments(compartmentId);
    }

    public void watchAttachments(String compartmentId) {
        attachments.watch(compartmentId);
    }

    public void watchVolumes(String compartmentId) {
        volumes.watch(compartmentId);
    }

    public Set<String> attachmentCompartments() {
        return attachments.compartments();
    }

    public Set<String> volumeCompartments() {
        return volumes.compartments();
    }

    /** Adds a volume from a reply, which is newer than any listing. */
    public void put(Volume volume) {
        volumes.watch(volume.compartmentId());
        volumes.put(volume);
    }

    public void put(Attachment attachment) {
        attachments.put(attachment);
    }

    public void refreshVolumes() {
        volumes.refresh();
    }

    public void refreshAttachments() {
        attachments.refresh();
    }

    public void refresh() {
        attachments.refresh();
        volumes.refresh();
        findUnlistedClones();
    }

    /** Waits for this reading of the clock, and then lists whatever has not been listed since. */
    public void refreshAfter(long nanoTime) {
        long wait = nanoTime - services.time().nanoTime();
        if (wait > 0) {
            services.time().sleep(Duration.ofNanos(wait));
        }
        Stream.of(attachments, volumes)
                .filter(kind -> !kind.listedSince(nanoTime))
                .forEach(ResourceCache::refresh);
        findUnlistedClones();
    }

    public boolean refreshedSince(long nanoTime) {
        return volumes.listedSince(nanoTime) && attachments.listedSince(nanoTime);
    }

    public Optional<Volume> volume(String id) {
        return volumes.get(id);
    }

    public Collection<Volume> volumes() {
        return volumes.all();
    }

    public List<Volume> clonesOf(String volumeId) {
        return volumes.referringTo(volumeId);
    }

    /** How many clones of the volume, anyone's, are still being copied. */
    public int copiesOf(String volumeId) {
        return (int) clonesOf(volumeId).stream().filter(Volume::copying).count();
    }

    public Optional<Attachment> attachment(String id) {
        return attachments.get(id);
    }

    /** The latest record of an attachment that is DETACHED. */
    public Optional<Attachment> detached(String id) {
        return attachments.ended(id);
    }

    public Collection<Attachment> attachments() {
        return attachments.all();
    }

    /** The attachments of a volume or of an instance, except those that are DETACHED. */
    public List<Attachment> attachmentsOf(String id) {
        return attachments.referringTo(id);
    }

    /** Reads the volume of a share's attachment by id, where it is in another compartment or not listed yet. */
    private void findUnlistedClones() {
        int watched = volumes.compartments().size();
        for (Attachment attachment : attachments.all()) {
            String volumeId = attachment.volumeId();
            if (ShareLabel.mayBeOn(attachment) && !volumes.knows(volumeId) && volumesLookedUp.add(volumeId)) {
                services.cloud().volumes().find(volumeId).ifPresent(this::put);
            }
        }
        if (volumes.compartments().size() > watched) {
            volumes.refresh();
        }
    }
}
