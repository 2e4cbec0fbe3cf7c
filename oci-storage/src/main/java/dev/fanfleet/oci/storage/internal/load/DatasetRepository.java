package dev.fanfleet.oci.storage.internal.load;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.cloud.Volumes;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds and deletes datasets. */
public record DatasetRepository(StorageServices services) {
    public static boolean sealed(Volume volume) {
        return state(volume) == DatasetTags.State.SEALED;
    }

    /** The loading or sealed dataset of this name. Copies that merely inherited the name do not count. */
    public Optional<Volume> named(String compartmentId, String name) {
        List<Volume> found = volumes().list(compartmentId).stream()
                .filter(volume -> volume.live() && DatasetTags.carryName(volume.tags(), name))
                // A listing may lag, and a stale "loading" would reopen a sealed dataset.
                .flatMap(volume -> volumes().current(volume).stream())
                .filter(volume -> volume.live() && state(volume) != DatasetTags.State.HAND_MADE)
                .toList();
        if (found.size() > 1) {
            throw new FanfleetException("Several datasets are named " + name + ": "
                    + found.stream().map(Volume::id).toList() + ". Delete all but one, or use one by its id.");
        }
        return found.stream().findAny();
    }

    /** Lists twice before it finds none, as the volume of a run that has just died may not be listed yet. */
    public Optional<Volume> namedOnceSettled(String compartmentId, String name) {
        return named(compartmentId, name).or(() -> {
            services.time().sleep(services.settleTime());
            return named(compartmentId, name);
        });
    }

    /** The volume, if a clone of it would be a whole dataset. */
    public Volume cloneable(String volumeId) {
        Volume volume = volumes().get(volumeId);
        DatasetTags.obstacle(volumeId, volume.tags()).ifPresent(obstacle -> {
            throw new FanfleetException(obstacle);
        });
        if (!volume.available()) {
            throw new FanfleetException("Cannot revise " + volumeId + ": it is " + volume.state() + ".");
        }
        for (Attachment holder : loaderResources(volume).holders()) {
            if (!holder.readOnly()) {
                throw new FanfleetException("Cannot revise " + volume.name() + ": " + holder.instanceId()
                        + " holds it read/write through " + holder.id() + ". Unmount and detach it there.");
            }
        }
        return volume;
    }

    /** Deletes a dataset that nobody shares, with whatever an unfinished load of it left. */
    public void delete(String volumeId, String compartmentId) {
        Optional<Volume> found = volumes()
                .find(volumeId)
                .or(() -> volumes().list(compartmentId).stream()
                        .filter(listed -> listed.id().equals(volumeId))
                        .findAny())
                .filter(Volume::live);
        if (found.isEmpty()) {
            return;
        }
        Volume volume = found.get();
        if (state(volume) == DatasetTags.State.LOADING) {
            loaderResources(volume).detachAndTerminate();
        } else {
            refuseIfShared(volume);
            services.time().sleep(services.settleTime());
            awaitCopies(volume);
            refuseIfShared(volume);
        }
        services.events().started("delete", "Deleting " + volume.name());
        volumes().delete(volume);
        services.awaitUntil(
                "the deletion of " + volumeId,
                () -> volumes()
                        .current(volume)
                        .filter(now -> now.state() != Volume.State.TERMINATED)
                        .isEmpty());
        services.events().finished("delete", "Deleted " + volume.name());
    }

    /** OCI refuses to delete a volume that is being copied, as it may be to a revision that was just sealed. */
    private void awaitCopies(Volume volume) {
        services.awaitUntil(
                "the clones of " + volume.id() + " to be hydrated",
                () -> neighbours(volume)
                        .noneMatch(other -> volume.id().equals(other.sourceVolumeId()) && other.copying()));
    }

    private void refuseIfShared(Volume volume) {
        Stream<String> readers =
                loaderResources(volume).holders().stream().map(holder -> "it is attached to " + holder.instanceId());
        Stream<String> clones = neighbours(volume)
                .filter(other -> servesShareOf(volume, other))
                .map(clone -> "its clone " + clone.id() + " serves a share");
        List<String> uses = Stream.concat(readers, clones).toList();
        if (!uses.isEmpty()) {
            String more = uses.size() > 1 ? ", and " + (uses.size() - 1) + " more" : "";
            throw new FanfleetException("Cannot delete " + volume.name() + " while it is shared: " + uses.get(0) + more
                    + ". Release its shares first.");
        }
    }

    /** The volumes of all compartments in which clones are searched for. */
    private Stream<Volume> neighbours(Volume volume) {
        return Stream.concat(Stream.of(volume.compartmentId()), services.compartments().stream())
                .distinct()
                .flatMap(compartment -> volumes().list(compartment).stream());
    }

    private static boolean servesShareOf(Volume dataset, Volume other) {
        return other.live()
                && other.sourceVolumeId() != null
                && other.tags().entrySet().stream()
                        .filter(tag -> tag.getKey().toLowerCase(Locale.ROOT).startsWith("fanfleet-share"))
                        .anyMatch(tag -> dataset.id().equals(other.sourceVolumeId())
                                || tag.getValue().contains(dataset.id()));
    }

    private static DatasetTags.State state(Volume volume) {
        return DatasetTags.read(volume.id(), volume.tags()).state();
    }

    private LoaderResources loaderResources(Volume volume) {
        return new LoaderResources(services, volume, Optional.empty());
    }

    private Volumes volumes() {
        return services.cloud().volumes();
    }
}
