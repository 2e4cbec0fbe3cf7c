package dev.fanfleet.oci.storage;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.oci.storage.internal.cloud.DefinedTags;
import dev.fanfleet.oci.storage.internal.cloud.NewVolume;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.cloud.Volumes;
import dev.fanfleet.oci.storage.internal.load.DatasetParts;
import dev.fanfleet.oci.storage.internal.load.DatasetRepository;
import dev.fanfleet.oci.storage.internal.load.DatasetTags;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Creates and seals the volumes of one load. The first part stands for the dataset: it is created first and sealed last.
 *
 * @param parents the volumes that a revision is cloned from, or none
 */
record NewDataset(StorageServices services, DatasetVolume wanted, List<Volume> parents) {
    /** Throws unless the volume that has the dataset's name is the start of this very load. */
    void requireResumable(Volume begun) {
        if (DatasetRepository.sealed(begun)) {
            throw new DatasetExistsException(wanted.name(), begun.id());
        }
        if (DatasetTags.originalOf(begun).isPresent()) {
            throw new InvalidValueException("The name " + wanted.name() + " is that of an unfinished copy, "
                    + begun.id() + ". Finish or delete that, or choose another name.");
        }
        NewVolume request = request(new DatasetTags.Part(1, wanted.parts(), ""));
        requireSame(begun, "source", begun.sourceVolumeId(), request.sourceId());
        requireSame(begun, "number of parts", DatasetParts.count(begun), wanted.parts());
        requireSame(begun, "size in GiB", begun.sizeGb() * wanted.parts(), request.sizeGb() * wanted.parts());
        requireSame(begun, "vpusPerGb", begun.vpusPerGb(), request.vpusPerGb());
        requireSame(begun, "kmsKeyId", begun.kmsKeyId(), request.kmsKeyId());
        requireSame(begun, "availabilityDomain", begun.availabilityDomain(), request.availabilityDomain());
    }

    /** Returns all parts in order, after creating those that an earlier run did not. */
    List<Volume> create(Optional<Volume> begun) {
        Volumes volumes = services.cloud().volumes();
        Volume first = begun.orElseGet(() -> volumes.create(request(new DatasetTags.Part(1, wanted.parts(), ""))));
        try {
            SortedMap<Integer, Volume> parts = begun.isPresent()
                    ? new DatasetParts(services).found(first, DatasetParts.REFUSE)
                    : new TreeMap<>(Map.of(1, first));
            for (int number = 2; number <= wanted.parts(); number++) {
                parts.computeIfAbsent(
                        number,
                        missing -> volumes.create(request(new DatasetTags.Part(missing, wanted.parts(), first.id()))));
            }
            return List.copyOf(parts.values());
        } catch (OperationInterruptedException e) {
            e.addSuppressed(new LoadFailedException(
                    wanted.name(), first.id(), new FanfleetException("It was cut short."), null));
            throw e;
        } catch (FanfleetException e) {
            throw new LoadFailedException(wanted.name(), first.id(), e, null);
        }
    }

    /** Returns the first part, sealed. */
    Volume seal(List<Volume> parts) {
        String datasetId = parts.get(0).id();
        try {
            for (int number = parts.size(); number > 1; number--) {
                seal(parts.get(number - 1).id(), new DatasetTags.Part(number, parts.size(), datasetId));
            }
            return seal(datasetId, new DatasetTags.Part(1, parts.size(), datasetId));
        } catch (OciException e) {
            throw new LoadFailedException(wanted.name(), datasetId, e, null);
        }
    }

    private Volume seal(String volumeId, DatasetTags.Part part) {
        return services.cloud()
                .volumes()
                .updateTags(volumeId, tags -> DatasetTags.sealed(volumeId, wanted.name(), part, tags));
    }

    private NewVolume request(DatasetTags.Part part) {
        Volume parent = parents.isEmpty() ? null : parents.get(part.number() - 1);
        return new NewVolume(
                wanted.compartment(),
                wanted.availabilityDomain(),
                wanted.name() + (part.number() == 1 ? "" : "-part-" + part.number()),
                wanted.eachPart().sizeGb(),
                wanted.vpusPerGb(),
                // A revision never gets weaker protection than its source by an omission.
                wanted.kmsKeyId().orElse(parent == null ? null : parent.kmsKeyId()),
                parent == null ? null : parent.id(),
                parent == null ? null : parent.placementGroupId(),
                DatasetTags.loading(wanted.name(), part, wanted.tags()),
                parent == null
                        ? DefinedTags.of(wanted.definedTags())
                        : DefinedTags.ofClone(parent, wanted.definedTags()));
    }

    private static void requireSame(Volume begun, String field, @Nullable Object had, @Nullable Object asked) {
        String was = Objects.toString(had, "none");
        String is = Objects.toString(asked, "none");
        if (!was.equalsIgnoreCase(is)) {
            throw new InvalidValueException("The unfinished load of " + begun.name() + " began with the " + field + " "
                    + was + ", not " + is + ". Resume it as it began, or delete " + begun.id() + " first.");
        }
    }
}
