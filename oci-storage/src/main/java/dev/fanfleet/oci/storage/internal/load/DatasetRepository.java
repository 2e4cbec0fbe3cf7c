package dev.fanfleet.oci.storage.internal.load;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.oci.storage.Dataset;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Domains;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.cloud.Volumes;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Finds and deletes datasets. */
public record DatasetRepository(StorageServices services) {
    public static boolean sealed(Volume volume) {
        return state(volume) == DatasetTags.State.SEALED;
    }

    /** The loading or sealed dataset of this name, by its first part. Copies that merely inherited the name do not count. */
    public Optional<Volume> named(String compartmentId, String name) {
        List<Volume> found = volumes().list(compartmentId).stream()
                .filter(volume -> volume.live() && DatasetTags.carryName(volume.tags(), name))
                .filter(volume -> DatasetTags.partOf(volume)
                        .filter(part -> part.number() > 1)
                        .isEmpty())
                // A listing may lag, and a stale "loading" would reopen a sealed dataset.
                .flatMap(volume -> volumes().current(volume).stream())
                .filter(volume -> volume.live()
                        && Set.of(DatasetTags.State.LOADING, DatasetTags.State.SEALED)
                                .contains(state(volume)))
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

    /** The dataset's volumes, if clones or backups of them would be a whole dataset. {@code verb} is for errors. */
    public List<Volume> readable(String datasetId, String verb) {
        Volume first = volumes().get(datasetId);
        requireReadable(first, verb);
        List<Volume> parts = new DatasetParts(services).of(first, DatasetParts.REFUSE);
        parts.stream().skip(1).forEach(part -> requireReadable(part, verb));
        return parts;
    }

    private void requireReadable(Volume volume, String verb) {
        String volumeId = volume.id();
        DatasetTags.obstacle(volumeId, volume.tags()).ifPresent(DatasetParts.REFUSE);
        if (!volume.available()) {
            throw new FanfleetException("Cannot " + verb + " " + volumeId + ": it is " + volume.state() + ".");
        }
        for (Attachment holder : loaderResources(volume).holders()) {
            if (!holder.readOnly()) {
                throw new FanfleetException("Cannot " + verb + " " + volume.name() + ": " + holder.instanceId()
                        + " holds it read/write through " + holder.id() + ". Unmount and detach it there.");
            }
        }
    }

    /** Deletes a dataset that nobody shares, with whatever an unfinished load or copy of it left. */
    public void delete(Dataset dataset) {
        Optional<Volume> first = volumes()
                .find(dataset.id())
                .or(() -> volumes().list(dataset.compartmentId()).stream()
                        .filter(listed -> listed.id().equals(dataset.id()))
                        .findAny())
                .filter(Volume::live);
        List<Volume> others = new DatasetParts(services).others(dataset.id(), dataset.compartmentId(), dataset.parts());
        List<Volume> all = Stream.concat(first.stream(), others.stream()).toList();
        if (all.isEmpty()) {
            refuseIfElsewhere(dataset);
            return;
        }
        Optional<CopyBackups> backups = Optional.empty();
        if (state(all.get(0)) == DatasetTags.State.LOADING && all.get(0).sourceBackupId() != null) {
            services.time().sleep(services.settleTime());
            backups = CopyBackups.behind(services, all.get(0));
            all.forEach(this::awaitRestore);
        } else if (state(all.get(0)) == DatasetTags.State.LOADING) {
            services.time().sleep(services.settleTime());
            new LoaderResources(services, dataset.id(), all, Optional.empty()).detachAndTerminate();
        } else {
            all.forEach(volume -> refuseIfShared(dataset.id(), volume));
            services.time().sleep(services.settleTime());
            all.forEach(this::awaitCopies);
            all.forEach(volume -> refuseIfShared(dataset.id(), volume));
        }
        services.events().started("delete", "Deleting " + all.get(0).name());
        deleteAndAwait(others);
        deleteAndAwait(first.stream().toList()); // last, so that the name still finds what a failure leaves
        backups.ifPresent(CopyBackups::deleteAll);
        services.events().finished("delete", "Deleted " + all.get(0).name());
        if (sealed(all.get(0)) && all.size() < dataset.parts()) {
            services.events()
                    .warning(
                            "delete",
                            "Found only " + all.size() + " of the " + dataset.parts() + " parts of " + dataset.name()
                                    + " in " + dataset.compartmentId()
                                    + ". A part that was moved, or whose tags were changed, is still billed.");
        }
    }

    /** A copy in another region is not found here, and that must not pass for its deletion. */
    private void refuseIfElsewhere(Dataset dataset) {
        if (volumes().list(dataset.compartmentId()).stream()
                .anyMatch(here -> !Domains.inSameRegion(here.availabilityDomain(), dataset.availabilityDomain()))) {
            throw new InvalidValueException("Cannot delete " + dataset.name() + ": it is in "
                    + dataset.availabilityDomain() + ". Use an OciStorage of that region.");
        }
    }

    private void deleteAndAwait(List<Volume> doomed) {
        doomed.forEach(volumes()::delete);
        doomed.forEach(volume -> services.awaitUntil(
                "the deletion of " + volume.id(),
                () -> volumes()
                        .current(volume)
                        .filter(now -> now.state() != Volume.State.TERMINATED)
                        .isEmpty()));
    }

    private void awaitRestore(Volume volume) {
        services.awaitUntil(
                "the restore of " + volume.id(),
                () -> volumes()
                        .current(volume)
                        .filter(now -> now.copying() && !now.available())
                        .isEmpty());
    }

    /** OCI refuses to delete a volume that is being copied, as it may be to a revision that was just sealed. */
    private void awaitCopies(Volume volume) {
        services.awaitUntil(
                "the clones of " + volume.id() + " to be hydrated",
                () -> neighbours(volume)
                        .noneMatch(other -> volume.id().equals(other.sourceVolumeId()) && other.copying()));
    }

    private void refuseIfShared(String datasetId, Volume volume) {
        Stream<String> readers =
                loaderResources(volume).holders().stream().map(holder -> "it is attached to " + holder.instanceId());
        Stream<String> clones = neighbours(volume)
                .filter(other -> servesShareOf(datasetId, volume, other))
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

    private static boolean servesShareOf(String datasetId, Volume part, Volume other) {
        return other.live()
                && other.sourceVolumeId() != null
                && other.tags().entrySet().stream()
                        .filter(tag -> tag.getKey().toLowerCase(Locale.ROOT).startsWith("fanfleet-share"))
                        .anyMatch(tag -> part.id().equals(other.sourceVolumeId())
                                || tag.getValue().contains(datasetId));
    }

    private static DatasetTags.State state(Volume volume) {
        return DatasetTags.of(volume).state();
    }

    private LoaderResources loaderResources(Volume volume) {
        return new LoaderResources(services, volume.id(), List.of(volume), Optional.empty());
    }

    private Volumes volumes() {
        return services.cloud().volumes();
    }
}
