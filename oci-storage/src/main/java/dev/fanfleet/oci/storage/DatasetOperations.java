package dev.fanfleet.oci.storage;

import dev.fanfleet.core.CommandTimeoutException;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.time.Interrupts;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.DefinedTags;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.NewInstance;
import dev.fanfleet.oci.storage.internal.cloud.Ocid;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.load.ContentSource;
import dev.fanfleet.oci.storage.internal.load.DatasetRepository;
import dev.fanfleet.oci.storage.internal.load.DatasetTags;
import dev.fanfleet.oci.storage.internal.load.LoadOperation;
import dev.fanfleet.oci.storage.internal.load.LoaderResources;
import dev.fanfleet.oci.storage.internal.load.LoaderVm;
import dev.fanfleet.oci.storage.internal.plan.PartsAdvice;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Loads, finds, revises and deletes datasets. All that can be refused is refused before anything is created. */
final class DatasetOperations {
    private final StorageServices services;
    private final DatasetRepository repository;

    DatasetOperations(StorageServices services) {
        this.services = services;
        this.repository = new DatasetRepository(services);
    }

    Dataset load(DatasetVolume wanted, Loader loader, Content content) {
        return fill(wanted, List.of(), loader, content);
    }

    Dataset revise(Dataset dataset, DatasetVolume wanted, Loader loader, Content changes) {
        wanted.fileSystem().ifPresent(fileSystem -> {
            throw Require.refusal("fileSystem", fileSystem, "must be unset for a revision, which keeps its source's");
        });
        List<Volume> parents = repository.readable(dataset.id(), "revise");
        Volume parent = parents.get(0);
        Require.that(
                wanted.parts() == parents.size(), "parts", wanted.parts(), "must be the source's " + parents.size());
        long sizeGb = parents.stream().mapToLong(Volume::sizeGb).max().orElseThrow();
        Require.that(
                wanted.availabilityDomain().equalsIgnoreCase(parent.availabilityDomain()),
                "availabilityDomain",
                wanted.availabilityDomain(),
                "must be the source's, " + parent.availabilityDomain());
        Require.that(
                wanted.eachPart().sizeGb() >= sizeGb,
                "size",
                wanted.size(),
                "must be at least the source's " + Size.gibibytes(sizeGb * parents.size()));
        return fill(wanted, parents, loader, changes);
    }

    /** A later part stands for the dataset if the first is gone, so that the rest can still be deleted. */
    Dataset get(String volumeId) {
        Volume volume = services.cloud().volumes().get(volumeId);
        return Dataset.of(DatasetTags.partOf(volume)
                .filter(part -> part.number() > 1)
                .flatMap(part -> services.cloud().volumes().find(part.datasetId()))
                .filter(Volume::live)
                .orElse(volume));
    }

    Optional<Dataset> find(String compartmentId, String name) {
        Ocid.require("compartmentId", "compartment", compartmentId);
        return repository
                .named(compartmentId, name)
                .filter(DatasetRepository::sealed)
                .map(Dataset::of);
    }

    void delete(Dataset dataset) {
        repository.delete(dataset);
    }

    private Dataset fill(DatasetVolume wanted, List<Volume> parents, Loader loader, Content content) {
        if (services.shells().isEmpty()) {
            throw new InvalidValueException("nodeShells must be set on OciStorage, so that the loader can be reached");
        }
        NewDataset request = new NewDataset(services, wanted, parents);
        repository.named(wanted.compartment(), wanted.name()).ifPresent(request::requireResumable);
        Optional<Instance> existing = loader.instanceId().map(id -> usableLoader(id, wanted));
        ContentSource source = content.source();
        Require.that(
                source.footprint() <= wanted.size().toBytes(),
                "size",
                wanted.size(),
                "must hold the " + Size.bytes(source.footprint()) + " of " + content);
        // Reading a directory can take minutes, in which another run may have sealed the name.
        Optional<Volume> begun = repository.namedOnceSettled(wanted.compartment(), wanted.name());
        begun.ifPresent(request::requireResumable);
        if (begun.isEmpty() && wanted.parts() > 1) { // on a resume, the loader may hold the parts already
            existing.ifPresent(instance -> requireRoom(instance, wanted.parts()));
        }

        services.events().started("load", (begun.isPresent() ? "Resuming " : "Loading ") + wanted.name());
        if (begun.isPresent()) {
            services.time().sleep(services.settleTime()); // so that listings show the last that the earlier run made
        }
        List<Volume> parts = request.create(begun);
        Volume volume = parts.get(0);
        LoaderResources loaderResources = new LoaderResources(
                services,
                volume.id(),
                parts,
                existing.map(Instance::compartmentId).or(() -> ((TemporaryLoader) loader).compartment()));
        LoadOperation load = new LoadOperation(
                services,
                loaderResources,
                parts,
                wanted.fileSystem().orElse(DatasetVolume.FileSystem.XFS).name().toLowerCase(Locale.ROOT),
                parents.stream().findFirst(),
                parents.stream().anyMatch(parent -> volume.sizeGb() > parent.sizeGb()),
                content.isMirrored(),
                content.timeLimit());
        try {
            load.run(
                    () -> existing.orElseGet(
                            () -> loaderResources.launch(vm((TemporaryLoader) loader, volume, content))),
                    source);
        } catch (OperationInterruptedException | Error e) {
            e.addSuppressed(cleanUpAfter(new FanfleetException("It was cut short."), volume, loaderResources));
            throw e;
        } catch (RuntimeException e) {
            throw cleanUpAfter(withAdvice(e, content), volume, loaderResources);
        }
        Volume sealed = request.seal(parts);
        services.events().finished("load", "Sealed " + wanted.name() + " as " + sealed.id());
        return Dataset.of(sealed);
    }

    private LoadFailedException cleanUpAfter(RuntimeException failure, Volume volume, LoaderResources loaderResources) {
        RuntimeException obstacle = null;
        try {
            Interrupts.deferDuring(loaderResources::detachAndTerminate);
        } catch (RuntimeException e) {
            obstacle = e;
        }
        LoadFailedException error = new LoadFailedException(volume.name(), volume.id(), failure, obstacle);
        services.events().warning("load", String.valueOf(error.getMessage()));
        return error;
    }

    /** The shell's own error names only "sh", and not the option that set its limit. */
    private static RuntimeException withAdvice(RuntimeException failure, Content content) {
        return failure instanceof CommandTimeoutException late && late.limit().equals(content.timeLimit())
                ? new FanfleetException(
                        "The copy or the checksums took over " + MessageText.duration(late.limit())
                                + ". Allow more with Content.withTimeLimit.",
                        late)
                : failure;
    }

    private Instance usableLoader(String id, DatasetVolume wanted) {
        Instance instance = services.cloud().instances().get(id);
        if (!instance.running()) {
            throw new FanfleetException("The loader " + instance + " is " + instance.state() + ". Start it first.");
        }
        if (!instance.availabilityDomain().equalsIgnoreCase(wanted.availabilityDomain())) {
            throw new FanfleetException("The loader " + instance + " is in " + instance.availabilityDomain()
                    + ", and cannot attach a volume in " + wanted.availabilityDomain() + ". Choose one there.");
        }
        return instance;
    }

    private void requireRoom(Instance loader, int parts) {
        long held = services.cloud().attachments().ofInstance(loader.compartmentId(), loader.id()).stream()
                .filter(Attachment::live)
                .count();
        if (held + parts > PartsAdvice.MOST_PARTS) {
            throw new FanfleetException("The loader " + loader + " has no room for " + parts + " parts, with " + held
                    + " of " + PartsAdvice.MOST_PARTS + " volumes attached. Detach some, or use another loader.");
        }
    }

    private NewInstance vm(TemporaryLoader loader, Volume volume, Content content) {
        int ocpus = loader.ocpus().orElse(2);
        Size memory = loader.memory().orElse(Size.gibibytes(4L * ocpus));
        return new NewInstance(
                loader.compartment().orElse(volume.compartmentId()),
                volume.availabilityDomain(),
                "fanfleet-loader",
                loader.shape(),
                loader.flexible() ? Float.valueOf((float) ocpus) : null,
                loader.flexible() ? Float.valueOf((float) memory.toMebibytes() / 1024) : null,
                loader.image(),
                loader.subnet(),
                loader.networkSecurityGroups(),
                loader.publicIp(),
                loader.legacyMetadataEndpoints(),
                Map.of("ssh_authorized_keys", loader.sshPublicKey()),
                LoaderVm.tags(volume.id(), services.time().now(), content.timeLimit()),
                DefinedTags.of(loader.definedTags()));
    }
}
