package dev.fanfleet.oci.storage;

import dev.fanfleet.core.CommandTimeoutException;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.time.Interrupts;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.oci.storage.internal.cloud.DefinedTags;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.NewInstance;
import dev.fanfleet.oci.storage.internal.cloud.NewVolume;
import dev.fanfleet.oci.storage.internal.cloud.Ocid;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.load.ContentSource;
import dev.fanfleet.oci.storage.internal.load.DatasetRepository;
import dev.fanfleet.oci.storage.internal.load.DatasetTags;
import dev.fanfleet.oci.storage.internal.load.LoadOperation;
import dev.fanfleet.oci.storage.internal.load.LoaderResources;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Loads, finds, revises and deletes datasets. All that can be refused is refused before anything is created. */
final class DatasetOperations {
    private final StorageServices services;
    private final DatasetRepository repository;

    DatasetOperations(StorageServices services) {
        this.services = services;
        this.repository = new DatasetRepository(services);
    }

    Dataset load(DatasetVolume wanted, Loader loader, Content content) {
        return fill(wanted, null, loader, content);
    }

    Dataset revise(Dataset dataset, DatasetVolume wanted, Loader loader, Content changes) {
        wanted.fileSystem().ifPresent(fileSystem -> {
            throw Require.refusal("fileSystem", fileSystem, "must be unset for a revision, which keeps its source's");
        });
        Volume parent = repository.cloneable(dataset.id());
        Require.that(
                wanted.availabilityDomain().equalsIgnoreCase(parent.availabilityDomain()),
                "availabilityDomain",
                wanted.availabilityDomain(),
                "must be the source's, " + parent.availabilityDomain());
        Require.that(
                wanted.size().toGibibytes() >= parent.sizeGb(),
                "size",
                wanted.size(),
                "must be at least the source's " + Size.gibibytes(parent.sizeGb()));
        return fill(wanted, parent, loader, changes);
    }

    Optional<Dataset> find(String compartmentId, String name) {
        Ocid.require("compartmentId", "compartment", compartmentId);
        return repository
                .named(compartmentId, name)
                .filter(DatasetRepository::sealed)
                .map(Dataset::of);
    }

    void delete(Dataset dataset) {
        repository.delete(dataset.id(), dataset.compartmentId());
    }

    private Dataset fill(DatasetVolume wanted, @Nullable Volume parent, Loader loader, Content content) {
        if (services.shells().isEmpty()) {
            throw new InvalidValueException("nodeShells must be set on OciStorage, so that the loader can be reached");
        }
        NewVolume request = request(wanted, parent);
        requireResumable(request, repository.named(wanted.compartment(), wanted.name()));
        Optional<Instance> existing = loader.instanceId().map(id -> usableLoader(id, wanted));
        ContentSource source = content.source();
        Require.that(
                source.footprint() <= wanted.size().toBytes(),
                "size",
                wanted.size(),
                "must hold the " + Size.bytes(source.footprint()) + " of " + content);
        // Reading a directory can take minutes, in which another run may have sealed the name.
        Optional<Volume> begun = repository.namedOnceSettled(wanted.compartment(), wanted.name());
        requireResumable(request, begun);

        services.events().started("load", (begun.isPresent() ? "Resuming " : "Loading ") + wanted.name());
        Volume volume = begun.orElseGet(() -> services.cloud().volumes().create(request));
        LoaderResources loaderResources = new LoaderResources(
                services,
                volume,
                existing.map(Instance::compartmentId).or(() -> ((TemporaryLoader) loader).compartment()));
        LoadOperation load = new LoadOperation(
                services,
                loaderResources,
                volume,
                wanted.fileSystem().orElse(DatasetVolume.FileSystem.XFS).name().toLowerCase(Locale.ROOT),
                parent != null && volume.sizeGb() > parent.sizeGb(),
                content.timeLimit());
        try {
            load.run(
                    () -> existing.orElseGet(() -> loaderResources.launch(vm((TemporaryLoader) loader, volume))),
                    source);
        } catch (OperationInterruptedException | Error e) {
            e.addSuppressed(cleanUpAfter(new FanfleetException("It was cut short."), volume, loaderResources));
            throw e;
        } catch (RuntimeException e) {
            throw cleanUpAfter(withAdvice(e, content), volume, loaderResources);
        }
        Volume sealed = seal(volume, wanted.name());
        services.events().finished("load", "Sealed " + wanted.name() + " as " + sealed.id());
        return Dataset.of(sealed);
    }

    private Volume seal(Volume volume, String name) {
        try {
            return services.cloud()
                    .volumes()
                    .updateTags(volume.id(), tags -> DatasetTags.sealed(volume.id(), name, tags));
        } catch (OciException e) {
            throw new LoadFailedException(name, volume.id(), e, null);
        }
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

    private static NewVolume request(DatasetVolume wanted, @Nullable Volume parent) {
        return new NewVolume(
                wanted.compartment(),
                wanted.availabilityDomain(),
                wanted.name(),
                wanted.size().toGibibytes(),
                wanted.vpusPerGb(),
                // A revision never gets weaker protection than its source by an omission.
                wanted.kmsKeyId().orElse(parent == null ? null : parent.kmsKeyId()),
                parent == null ? null : parent.id(),
                parent == null ? null : parent.placementGroupId(),
                DatasetTags.loading(wanted.name(), wanted.tags()),
                parent == null
                        ? DefinedTags.of(wanted.definedTags())
                        : DefinedTags.ofClone(parent, wanted.definedTags()));
    }

    private static void requireResumable(NewVolume request, Optional<Volume> named) {
        if (named.isEmpty()) {
            return;
        }
        Volume begun = named.get();
        if (DatasetRepository.sealed(begun)) {
            throw new DatasetExistsException(request.name(), begun.id());
        }
        requireSame(begun, "source", begun.sourceVolumeId(), request.sourceVolumeId());
        requireSame(begun, "size in GiB", begun.sizeGb(), request.sizeGb());
        requireSame(begun, "vpusPerGb", begun.vpusPerGb(), request.vpusPerGb());
        requireSame(begun, "kmsKeyId", begun.kmsKeyId(), request.kmsKeyId());
        requireSame(begun, "availabilityDomain", begun.availabilityDomain(), request.availabilityDomain());
    }

    private static void requireSame(Volume begun, String field, @Nullable Object had, @Nullable Object asked) {
        String was = Objects.toString(had, "none");
        String is = Objects.toString(asked, "none");
        if (!was.equalsIgnoreCase(is)) {
            throw new InvalidValueException("The unfinished load of " + begun.name() + " began with the " + field + " "
                    + was + ", not " + is + ". Resume it as it began, or delete " + begun.id() + " first.");
        }
    }

    private static NewInstance vm(TemporaryLoader loader, Volume volume) {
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
                LoaderResources.loaderTags(volume),
                DefinedTags.of(loader.definedTags()));
    }
}
