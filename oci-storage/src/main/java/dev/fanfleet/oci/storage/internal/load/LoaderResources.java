package dev.fanfleet.oci.storage.internal.load;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.time.Poller;
import dev.fanfleet.oci.storage.internal.cloud.AddressCache;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Attachments;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.Instances;
import dev.fanfleet.oci.storage.internal.cloud.NewAttachment;
import dev.fanfleet.oci.storage.internal.cloud.NewInstance;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.host.Disk;
import dev.fanfleet.oci.storage.internal.host.NodeDiskCommands;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The VM and the attachments that a loading dataset is written through. All are labelled, so that any process can
 * remove those that an earlier one left; those made here are also remembered, since listings may lag.
 */
public final class LoaderResources {
    private static final String ATTACHMENT_NAME = "fanfleet-load-1";
    private static final int LEAST_MULTIPATH_VPUS = 30;
    private static final int PARAVIRTUALIZED_PER_FLEX_VM = 16;

    private final StorageServices services;
    private final String datasetId;
    private final List<Volume> parts;
    private final Volume volume;
    private final Optional<String> loaderCompartment;
    private final Map<String, Instance> vms = new LinkedHashMap<>();
    private final Map<String, Attachment> known = new LinkedHashMap<>();
    private boolean unanswered;

    public LoaderResources(
            StorageServices services, String datasetId, List<Volume> parts, Optional<String> loaderCompartment) {
        this.services = services;
        this.datasetId = datasetId;
        this.parts = parts;
        this.volume = parts.get(0);
        this.loaderCompartment = loaderCompartment;
    }

    /** Launches a temporary loader, and waits until it runs. */
    public Instance launch(NewInstance wanted) {
        services.events().started("loader", "Launching a temporary " + wanted.shape());
        Instance vm = creating(() -> instances().launch(wanted));
        vms.put(vm.id(), vm);
        return services.await(
                        vm + " to run",
                        () -> Optional.of(instances().current(vm))
                                .filter(now -> now.isEmpty()
                                        || now.get().running()
                                        || now.get().down()))
                .filter(Instance::running)
                .orElseThrow(() -> new FanfleetException(
                        "The temporary loader " + vm + " did not start. Look at its work requests in the Console."));
    }

    /** Attaches the parts one after another, as an instance may take only one change at a time. */
    List<Attachment> attach(Instance loader) {
        List<Attachment> attached =
                parts.stream().map(part -> attach(loader, part)).toList();
        if (volume.vpusPerGb() >= LEAST_MULTIPATH_VPUS && !attached.stream().allMatch(Attachment::multipath)) {
            services.events()
                    .warning(
                            "load",
                            "OCI gave " + loader + " a single path, so the load is slower than the volume allows."
                                    + " Multipath takes bare metal or 16 OCPUs, and the Block Volume Management plugin.");
        }
        return attached;
    }

    private Attachment attach(Instance loader, Volume part) {
        // Without consistent paths, only an iSCSI target identifies the disk.
        boolean iscsi = loader.bareMetal()
                || !loader.consistentDevicePaths()
                || (parts.size() > PARAVIRTUALIZED_PER_FLEX_VM && loader.shape().endsWith(".Flex"));
        String device = !loader.consistentDevicePaths()
                ? null
                : instances().freeDevices(loader.id()).stream()
                        .findFirst()
                        .orElseThrow(() -> new FanfleetException(
                                "The loader " + loader + " has no room for another volume. Detach one."));
        boolean chap = iscsi && volume.vpusPerGb() < LEAST_MULTIPATH_VPUS;
        boolean encrypt = !iscsi && loader.encryptsInTransit();
        NewAttachment wanted =
                new NewAttachment(loader.id(), part.id(), ATTACHMENT_NAME, false, device, iscsi, chap, false, encrypt);
        Attachment made = creating(() -> attachments().attach(loader, wanted));
        known.put(made.id(), made);
        return settled(made)
                .filter(Attachment::live)
                .orElseThrow(() -> new FanfleetException("OCI gave up attaching the volume to " + loader + "."));
    }

    void detach(Attachment attachment) {
        attachments().detach(attachment);
        awaitDetached(attachment);
        if (attachment.multipath()) {
            // The loader may get the same device path again at once, as a node of a share.
            new Poller(services.time(), StorageServices::pollInterval)
                    .until(
                            services.agentLogoutLimit(),
                            () -> attachments()
                                    .find(attachment.id())
                                    .filter(Attachment::agentLoggedIn)
                                    .isEmpty());
        }
    }

    /** Leaves the volume with no writer, and no VM to pay for. Nobody else's attachment is touched. */
    public void detachAndTerminate() {
        if (unanswered) {
            services.time().sleep(services.settleTime());
        }
        terminateVms();
        for (Attachment holder : holders()) {
            Optional<Instance> instance = instances().find(holder.instanceId());
            if (!holder.live() || instance.filter(Instance::terminated).isPresent()) {
                awaitDetached(holder);
            } else if (holder.name().equals(ATTACHMENT_NAME)) {
                settled(holder).filter(Attachment::live).ifPresent(this::unmountAndDetach);
            } else {
                throw new FanfleetException(holder.instanceId() + " holds " + volume.name() + " through " + holder.id()
                        + ", which no load made. Unmount and detach it there.");
            }
        }
    }

    /** Every attachment of the parts that can be seen, as it is now. */
    List<Attachment> holders() {
        Stream.of(Stream.of(volume.compartmentId()), loaderCompartment.stream(), services.compartments().stream())
                .flatMap(compartments -> compartments)
                .distinct()
                .flatMap(compartment ->
                        parts.stream().flatMap(part -> attachments().ofVolume(compartment, part.id()).stream()))
                .filter(Attachment::holds)
                .forEach(holder -> known.put(holder.id(), holder));
        return known.values().stream()
                .flatMap(holder -> attachments().current(holder).stream())
                .filter(Attachment::holds)
                .toList();
    }

    Shell open(Instance instance) {
        return services.shells()
                .orElseThrow(() -> new FanfleetException(instance + " still holds " + volume.name()
                        + " from an unfinished load. Set nodeShells on OciStorage, so that it can be unmounted."))
                .apply(instance, new AddressCache(services.cloud()).of(instance));
    }

    NodeDiskCommands host(Shell shell, Instance instance) {
        return new NodeDiskCommands(shell, instance.toString(), services.deviceWaitLimit());
    }

    /** A request that got no answer may have created something, which is listed only after a while. */
    private <T> T creating(Supplier<T> request) {
        try {
            return request.get();
        } catch (OutcomeUnknownException | OperationInterruptedException e) {
            unanswered = true;
            throw e;
        }
    }

    private void terminateVms() {
        // Those made here go first, even if the listing then fails.
        vms.values().forEach(this::terminate);
        vms.clear();
        Stream<Instance> near = Stream.concat(Stream.of(volume.compartmentId()), loaderCompartment.stream())
                .distinct()
                .flatMap(compartment -> instances().list(compartment).stream());
        Stream<Instance> elsewhere = services.compartments().stream()
                .flatMap(compartment -> instances().listIfAllowed(compartment).stream());
        Stream.concat(near, elsewhere)
                .filter(vm -> !vm.terminated() && LoaderVm.loads(vm, datasetId))
                .distinct()
                .forEach(this::terminate);
    }

    private void terminate(Instance vm) {
        try {
            instances().terminate(vm);
        } catch (FanfleetException e) {
            throw new FanfleetException("The temporary loader " + vm + " is still billed. " + e.getMessage(), e);
        }
        services.events().finished("loader", "Terminated " + vm);
    }

    private void unmountAndDetach(Attachment attachment) {
        Instance instance = instances().get(attachment.instanceId());
        if (!instance.down()) {
            try (Shell shell = open(instance)) {
                NodeDiskCommands host = host(shell, instance);
                new WritableMount(host, volume, false, host.timeLimit(), false, services.events()).stop();
                host.unmount(Disk.of(attachment));
            }
        }
        detach(attachment);
    }

    /** The attachment once it is no longer attaching; empty if its record has gone. */
    private Optional<Attachment> settled(Attachment attachment) {
        return services.await(
                "the attachment " + attachment.id(),
                () -> Optional.of(attachments().current(attachment))
                        .filter(now -> now.isEmpty() || now.get().state() != Attachment.State.ATTACHING));
    }

    private void awaitDetached(Attachment attachment) {
        services.awaitUntil(
                attachment.id() + " to be detached",
                () -> attachments()
                        .current(attachment)
                        .filter(Attachment::holds)
                        .isEmpty());
    }

    private Instances instances() {
        return services.cloud().instances();
    }

    private Attachments attachments() {
        return services.cloud().attachments();
    }
}
