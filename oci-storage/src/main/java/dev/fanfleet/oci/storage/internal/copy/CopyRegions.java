package dev.fanfleet.oci.storage.internal.copy;

import dev.fanfleet.core.internal.time.Interrupts;
import dev.fanfleet.oci.storage.DatasetCopy;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.load.CopyBackups;
import dev.fanfleet.oci.storage.internal.load.DatasetRepository;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.util.Optional;

/** The two ends of one copy, which may be the same region, and its backups at each. Close it after use. */
public record CopyRegions(
        DatasetCopy description,
        StorageServices here,
        StorageServices there,
        CopyBackups backupsHere,
        CopyBackups backupsThere)
        implements AutoCloseable {
    private static final String LIMIT = "the copy's timeLimit";

    public static CopyRegions open(StorageServices services, DatasetCopy copy) {
        StorageServices here = services.with(services.cloud(), copy.timeLimit(), LIMIT);
        CopyBackups backupsHere = CopyBackups.of(here, copy);
        if (copy.region().isEmpty()) {
            return new CopyRegions(copy, here, here, backupsHere, backupsHere);
        }
        StorageServices there =
                services.with(services.otherRegions().apply(copy.region().get()), copy.timeLimit(), LIMIT);
        return new CopyRegions(copy, here, there, backupsHere, CopyBackups.of(there, copy));
    }

    /** The first volume of the dataset that has the copy's name, sealed or not. */
    public Optional<Volume> named() {
        return new DatasetRepository(there).named(description.compartment(), description.name());
    }

    public int countBackups() {
        return backupsHere.byPart().size()
                + (description.region().isPresent() ? backupsThere.byPart().size() : 0);
    }

    /** The other region's go first: while one is on its way, its original cannot be deleted. */
    public void deleteBackups() {
        backupsThere.deleteAll();
        if (description.region().isPresent()) {
            backupsHere.deleteAll();
        }
    }

    @Override
    public void close() {
        if (description.region().isPresent()) {
            Interrupts.deferDuring(there.cloud()::close);
        }
    }
}
