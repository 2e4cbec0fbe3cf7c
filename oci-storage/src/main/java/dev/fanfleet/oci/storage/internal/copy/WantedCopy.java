package dev.fanfleet.oci.storage.internal.copy;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.oci.storage.DatasetCopy;
import dev.fanfleet.oci.storage.internal.cloud.Backup;
import dev.fanfleet.oci.storage.internal.cloud.DefinedTags;
import dev.fanfleet.oci.storage.internal.cloud.NewVolume;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.load.DatasetRepository;
import dev.fanfleet.oci.storage.internal.load.DatasetTags;
import dev.fanfleet.oci.storage.internal.plan.VolumeLimits;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A copy's description, with its source looked up.
 *
 * @param source the source's volumes, in order
 */
public record WantedCopy(DatasetCopy description, List<Volume> source) {
    /** Throws unless the source can be copied as described. */
    public static WantedCopy lookUp(StorageServices services, DatasetCopy description) {
        List<Volume> source =
                new DatasetRepository(services).readable(description.source().id(), "copy");
        Volume first = source.get(0);
        if (!DatasetRepository.sealed(first)) {
            throw new FanfleetException(
                    "Cannot copy " + first.name() + ": it was made by hand, and has no manifest to check a"
                            + " copy against. Revise it into a sealed dataset, and copy that.");
        }
        Require.that(
                description.region().isEmpty()
                        || description.kmsKeyId().isPresent()
                        || description.oracleManagedKey()
                        || source.stream().allMatch(part -> part.kmsKeyId() == null),
                "kmsKeyId",
                "unset",
                "must name a key in " + description.region().orElse("")
                        + ", since the source has a Vault key, which works only"
                        + " in its own region. To do without one, set oracleManagedKey(true)");
        return new WantedCopy(description, source);
    }

    /** The id in the source's marker and headers, which the copy's seal must name. */
    public String originalId() {
        return DatasetTags.writtenId(source.get(0));
    }

    /** Null if Oracle is to manage the key. */
    public @Nullable String kmsKeyId(int part) {
        return description.oracleManagedKey()
                ? null
                : description.kmsKeyId().orElse(source.get(part - 1).kmsKeyId());
    }

    public VolumeLimits limits(int part) {
        return new VolumeLimits(source.get(part - 1).sizeGb(), description.vpusPerGb());
    }

    public List<Integer> parts() {
        return IntStream.rangeClosed(1, source.size()).boxed().toList();
    }

    /** {@code copyId} is the id of the copy's first volume, which that volume's own tag does not need. */
    DatasetTags.Part part(int number, String copyId) {
        return new DatasetTags.Part(number, source.size(), number == 1 ? originalId() : copyId);
    }

    NewVolume restored(DatasetTags.Part part, Backup backup) {
        int number = part.number();
        Volume from = source.get(number - 1);
        return new NewVolume(
                description.compartment(),
                description.availabilityDomain(),
                description.name() + (number == 1 ? "" : "-part-" + number),
                from.sizeGb(),
                description.vpusPerGb(),
                kmsKeyId(number),
                backup.id(),
                null,
                DatasetTags.loading(description.name(), part, from.tags()),
                DefinedTags.ofClone(from, description.definedTags()));
    }

    /** Whether the unsealed volume is the start of this very copy. */
    public boolean beganAs(Volume first) {
        return DatasetTags.originalOf(first).equals(Optional.of(originalId()))
                && first.availabilityDomain().equalsIgnoreCase(description.availabilityDomain())
                && first.vpusPerGb() == description.vpusPerGb()
                && Objects.equals(first.kmsKeyId(), kmsKeyId(1));
    }
}
