package dev.fanfleet.oci.storage;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.WaitTimeoutException;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.oci.storage.internal.cloud.Capacity;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.copy.CopyOperation;
import dev.fanfleet.oci.storage.internal.copy.CopyRegions;
import dev.fanfleet.oci.storage.internal.copy.WantedCopy;
import dev.fanfleet.oci.storage.internal.load.DatasetParts;
import dev.fanfleet.oci.storage.internal.load.DatasetRepository;
import dev.fanfleet.oci.storage.internal.load.DatasetTags;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** Plans, runs and cancels a copy. All that can be refused is refused before anything is created. */
record CopyOperations(StorageServices services, DatasetCopy copy) {
    CopyPlan plan() {
        try (CopyRegions regions = CopyRegions.open(services, copy)) {
            return plan(regions);
        }
    }

    Dataset run() {
        try (CopyRegions regions = CopyRegions.open(services, copy)) {
            services.time().sleep(services.settleTime()); // so that listings show the last that an earlier run made
            CopyPlan plan = plan(regions);
            services.events().started("copy", plan.title());
            CopyOperation operation = new CopyOperation(plan.wanted, regions, plan.restored);
            try {
                Volume sealed = operation.run();
                services.events().finished("copy", "Sealed " + copy.name() + " as " + sealed.id());
                return Dataset.of(sealed);
            } catch (OperationInterruptedException e) {
                e.addSuppressed(CopyFailedException.resumable(
                        copy.name(), new FanfleetException("It was cut short."), operation.made()));
                throw e;
            } catch (FanfleetException e) {
                throw mayPass(e)
                        ? CopyFailedException.resumable(copy.name(), e, operation.made())
                        : undo(e, regions, operation);
            }
        }
    }

    void cancel() {
        try (CopyRegions regions = CopyRegions.open(services, copy)) {
            cancel(regions);
        }
    }

    private CopyPlan plan(CopyRegions regions) {
        WantedCopy wanted = lookUp(regions);
        SortedMap<Integer, Volume> restored = new TreeMap<>();
        regions.named().ifPresent(first -> {
            requireResumable(wanted, first);
            restored.putAll(new DatasetParts(regions.there()).found(first, DatasetParts.REFUSE));
        });
        List<String> warnings = new ArrayList<>();
        Capacity left = regions.there()
                .cloud()
                .limits()
                .capacity(
                        copy.compartment(),
                        copy.availabilityDomain(),
                        reason -> warnings.add(
                                "It is not known whether the copy fits the service limits and quotas. " + reason));
        int missing = wanted.parts().size() - restored.size();
        if (!left.holds(missing, wanted.limits(1).sizeGb())) {
            throw new FanfleetException(
                    "Cannot copy " + copy.source().name() + ": it needs " + MessageText.count(missing, "volume")
                            + " of " + Size.gibibytes(wanted.limits(1).sizeGb())
                            + ", and the service limits and quotas leave " + left + " in "
                            + copy.availabilityDomain() + ". Free some capacity, or ask for more.");
        }
        warnings.forEach(warning -> services.events().warning("plan", warning));
        return new CopyPlan(wanted, restored, regions.countBackups(), services.prices(), warnings);
    }

    /** If the source is gone, the error must not hide what an earlier run left. */
    private WantedCopy lookUp(CopyRegions regions) {
        if (services.cloud()
                        .volumes()
                        .find(copy.source().id())
                        .filter(Volume::live)
                        .isEmpty()
                && (regions.countBackups() > 0 || unfinished(regions).isPresent())) {
            throw new FanfleetException(
                    "Cannot resume the copy " + copy.name() + ": its source "
                            + copy.source().name()
                            + " was deleted, or may not be read. What the copy made is still billed. Call cancelCopy to remove it.");
        }
        return WantedCopy.lookUp(services, copy);
    }

    private void requireResumable(WantedCopy wanted, Volume first) {
        if (DatasetRepository.sealed(first)) {
            throw new DatasetExistsException(copy.name(), first.id());
        }
        if (!wanted.beganAs(first)) {
            throw new InvalidValueException(
                    "The name " + copy.name() + " is that of " + first.id() + ", an unfinished load, or a copy"
                            + " with another source, domain, level or key. Finish it as it began, or delete it first.");
        }
    }

    /** Hours of copying are not thrown away for an outage or a slow service. */
    private static boolean mayPass(FanfleetException failure) {
        return failure instanceof WaitTimeoutException
                || failure instanceof OutcomeUnknownException
                || (failure instanceof OciException e
                        && (e.status() == 0 || e.status() == 401 || e.status() == 429 || e.status() >= 500));
    }

    private CopyFailedException undo(FanfleetException failure, CopyRegions regions, CopyOperation operation) {
        services.events().warning("copy", "Removing what the copy made. " + failure.getMessage());
        try {
            cancel(regions);
            return CopyFailedException.undone(copy.name(), failure);
        } catch (OperationInterruptedException e) {
            e.addSuppressed(CopyFailedException.resumable(copy.name(), failure, operation.made()));
            throw e;
        } catch (FanfleetException e) {
            CopyFailedException error = CopyFailedException.resumable(copy.name(), failure, operation.made());
            error.addSuppressed(e);
            return error;
        }
    }

    private void cancel(CopyRegions regions) {
        services.time().sleep(services.settleTime());
        unfinished(regions).ifPresent(first -> new DatasetRepository(regions.there()).delete(Dataset.of(first)));
        regions.deleteBackups();
    }

    private Optional<Volume> unfinished(CopyRegions regions) {
        return regions.named()
                .filter(first -> !DatasetRepository.sealed(first)
                        && DatasetTags.originalOf(first).isPresent()
                        && first.availabilityDomain().equalsIgnoreCase(copy.availabilityDomain()));
    }
}
