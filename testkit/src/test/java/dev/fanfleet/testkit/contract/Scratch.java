package dev.fanfleet.testkit.contract;

import com.oracle.bmc.core.model.AttachIScsiVolumeDetails;
import com.oracle.bmc.core.model.AttachParavirtualizedVolumeDetails;
import com.oracle.bmc.core.model.AttachVolumeDetails;
import com.oracle.bmc.core.model.CreateVolumeBackupDetails;
import com.oracle.bmc.core.model.CreateVolumeDetails;
import com.oracle.bmc.core.model.Instance;
import com.oracle.bmc.core.model.Volume;
import com.oracle.bmc.core.model.VolumeAttachment;
import com.oracle.bmc.core.model.VolumeBackup;
import com.oracle.bmc.core.model.VolumeSourceFromVolumeDetails;
import com.oracle.bmc.core.requests.AttachVolumeRequest;
import com.oracle.bmc.core.requests.CreateVolumeBackupRequest;
import com.oracle.bmc.core.requests.CreateVolumeRequest;
import com.oracle.bmc.core.requests.DeleteVolumeBackupRequest;
import com.oracle.bmc.core.requests.DeleteVolumeRequest;
import com.oracle.bmc.core.requests.DetachVolumeRequest;
import com.oracle.bmc.core.requests.GetInstanceRequest;
import com.oracle.bmc.core.requests.GetVolumeAttachmentRequest;
import com.oracle.bmc.core.requests.GetVolumeBackupRequest;
import com.oracle.bmc.core.requests.GetVolumeRequest;
import com.oracle.bmc.core.requests.ListVolumeAttachmentsRequest;
import com.oracle.bmc.core.requests.ListVolumeBackupsRequest;
import com.oracle.bmc.core.requests.ListVolumesRequest;
import com.oracle.bmc.model.BmcException;
import dev.fanfleet.core.internal.time.Timekeeper;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Makes the small volumes and the attachments of one test, and removes all of them, and nothing else, on close. */
final class Scratch implements AutoCloseable {
    private static final Set<Integer> PASSING_STATUSES = Set.of(-1, 409, 429, 500, 503);

    /** Every volume and backup carries it, so that one whose creation was never confirmed is found too. */
    final String name = "fanfleet-acceptance-" + UUID.randomUUID();

    final List<Instance> nodes;

    private final Target target;
    private final Clients sdk;
    private final Set<String> volumeIds = ConcurrentHashMap.newKeySet();
    private final Set<String> backupIds = ConcurrentHashMap.newKeySet();

    Scratch(Target target, Clients sdk) {
        this.target = target;
        this.sdk = sdk;
        this.nodes = target.instanceIds().stream()
                .map(id -> sdk.compute()
                        .getInstance(GetInstanceRequest.builder().instanceId(id).build())
                        .getInstance())
                .toList();
    }

    CreateVolumeDetails.Builder blank() {
        return CreateVolumeDetails.builder()
                .compartmentId(target.compartmentId())
                .availabilityDomain(nodes.get(0).getAvailabilityDomain())
                .displayName(name)
                .sizeInGBs(50L)
                .vpusPerGB(0L);
    }

    CreateVolumeDetails.Builder cloneOf(String sourceId) {
        return blank().sourceDetails(
                        VolumeSourceFromVolumeDetails.builder().id(sourceId).build());
    }

    String create(CreateVolumeDetails.Builder details) {
        return create(details, UUID.randomUUID().toString());
    }

    String create(CreateVolumeDetails.Builder details, String token) {
        String id = sdk.storage()
                .createVolume(CreateVolumeRequest.builder()
                        .createVolumeDetails(details.build())
                        .opcRetryToken(token)
                        .build())
                .getVolume()
                .getId();
        volumeIds.add(id);
        return id;
    }

    String availableVolume() {
        return awaitAvailable(create(blank())).getId();
    }

    Volume awaitAvailable(String id) {
        await(id + " to be available", () -> volume(id).getLifecycleState() == Volume.LifecycleState.Available);
        return volume(id);
    }

    Volume volume(String id) {
        return sdk.storage()
                .getVolume(GetVolumeRequest.builder().volumeId(id).build())
                .getVolume();
    }

    String backUp(String volumeId, String token) {
        String id = sdk.storage()
                .createVolumeBackup(CreateVolumeBackupRequest.builder()
                        .createVolumeBackupDetails(CreateVolumeBackupDetails.builder()
                                .volumeId(volumeId)
                                .displayName(name)
                                .type(CreateVolumeBackupDetails.Type.Full)
                                .build())
                        .opcRetryToken(token)
                        .build())
                .getVolumeBackup()
                .getId();
        backupIds.add(id);
        return id;
    }

    VolumeBackup backup(String id) {
        return sdk.storage()
                .getVolumeBackup(
                        GetVolumeBackupRequest.builder().volumeBackupId(id).build())
                .getVolumeBackup();
    }

    VolumeBackup awaitBackup(String id, VolumeBackup.LifecycleState state) {
        await(id + " to be " + state, () -> backup(id).getLifecycleState() == state);
        return backup(id);
    }

    Iterable<VolumeBackup> ownBackups() {
        return sdk.storage()
                .getPaginators()
                .listVolumeBackupsRecordIterator(ListVolumeBackupsRequest.builder()
                        .compartmentId(target.compartmentId())
                        .displayName(name)
                        .build());
    }

    void deleteBackup(String id) {
        sdk.storage()
                .deleteVolumeBackup(
                        DeleteVolumeBackupRequest.builder().volumeBackupId(id).build());
    }

    ListVolumesRequest.Builder ownVolumes() {
        return ListVolumesRequest.builder()
                .compartmentId(target.compartmentId())
                .displayName(name);
    }

    void delete(String id) {
        sdk.storage().deleteVolume(DeleteVolumeRequest.builder().volumeId(id).build());
    }

    /** A shareable reader or an exclusive writer, of the type that Fanfleet would choose for the node. */
    AttachVolumeRequest attaching(String volumeId, Instance node, boolean readOnly, String device) {
        AttachVolumeDetails details = node.getShape().startsWith("BM.")
                ? AttachIScsiVolumeDetails.builder()
                        .volumeId(volumeId)
                        .instanceId(node.getId())
                        .displayName(name)
                        .device(device)
                        .isReadOnly(readOnly)
                        .isShareable(readOnly)
                        .build()
                : AttachParavirtualizedVolumeDetails.builder()
                        .volumeId(volumeId)
                        .instanceId(node.getId())
                        .displayName(name)
                        .device(device)
                        .isReadOnly(readOnly)
                        .isShareable(readOnly)
                        .isPvEncryptionInTransitEnabled(node.getLaunchOptions().getIsPvEncryptionInTransitEnabled())
                        .build();
        return AttachVolumeRequest.builder()
                .attachVolumeDetails(details)
                .opcRetryToken(UUID.randomUUID().toString())
                .build();
    }

    VolumeAttachment attach(AttachVolumeRequest request) {
        String id = sdk.compute().attachVolume(request).getVolumeAttachment().getId();
        await(
                id + " to be attached",
                () -> attachment(id).getLifecycleState() == VolumeAttachment.LifecycleState.Attached);
        return attachment(id);
    }

    void detach(String id) {
        sdk.compute()
                .detachVolume(
                        DetachVolumeRequest.builder().volumeAttachmentId(id).build());
        await(
                id + " to be detached",
                () -> attachment(id).getLifecycleState() == VolumeAttachment.LifecycleState.Detached);
    }

    VolumeAttachment attachment(String id) {
        return sdk.compute()
                .getVolumeAttachment(GetVolumeAttachmentRequest.builder()
                        .volumeAttachmentId(id)
                        .build())
                .getVolumeAttachment();
    }

    List<VolumeAttachment> attachmentsOf(String volumeId) {
        List<VolumeAttachment> all = new ArrayList<>();
        nodes.stream()
                .map(Instance::getCompartmentId)
                .distinct()
                .forEach(compartment -> sdk.compute()
                        .getPaginators()
                        .listVolumeAttachmentsRecordIterator(ListVolumeAttachmentsRequest.builder()
                                .compartmentId(compartment)
                                .volumeId(volumeId)
                                .build())
                        .forEach(all::add));
        return all;
    }

    void await(String what, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > target.waitLimit().toNanos()) {
                throw new AssertionError("Gave up waiting for " + what + " after " + target.waitLimit());
            }
            Timekeeper.SYSTEM.sleep(target.pollInterval());
        }
    }

    @Override
    public synchronized void close() {
        Set<String> gone = new HashSet<>();
        try {
            await(
                    "the clean-up",
                    () -> passing(() -> {
                        sdk.storage()
                                .getPaginators()
                                .listVolumesRecordIterator(ownVolumes().build())
                                .forEach(volume -> volumeIds.add(volume.getId()));
                        // Every round tries every volume, because a source can be deleted only after its clones.
                        volumeIds.stream()
                                .filter(id -> !gone.contains(id) && passing(() -> stepTowardsRemoval(id)))
                                .forEach(gone::add);
                        ownBackups().forEach(backup -> backupIds.add(backup.getId()));
                        backupIds.stream()
                                .filter(id -> !gone.contains(id) && passing(() -> stepTowardsRemovalOfBackup(id)))
                                .forEach(gone::add);
                        return gone.containsAll(volumeIds) && gone.containsAll(backupIds);
                    }));
        } catch (RuntimeException | AssertionError e) {
            List<String> left = Stream.concat(volumeIds.stream(), backupIds.stream())
                    .filter(id -> !gone.contains(id))
                    .toList();
            throw new AssertionError(
                    "Detach and delete the volumes and backups named " + name + " by hand: " + left, e);
        }
    }

    /** Whether the volume is gone. */
    private boolean stepTowardsRemoval(String id) {
        Volume.LifecycleState state = volume(id).getLifecycleState();
        if (state == Volume.LifecycleState.Available || state == Volume.LifecycleState.Faulty) {
            attachmentsOf(id).stream()
                    .filter(attachment -> attachment.getLifecycleState() == VolumeAttachment.LifecycleState.Attached)
                    .forEach(attachment -> detach(attachment.getId()));
            delete(id);
        }
        return state == Volume.LifecycleState.Terminated;
    }

    /** Whether the backup is gone. */
    private boolean stepTowardsRemovalOfBackup(String id) {
        VolumeBackup.LifecycleState state = backup(id).getLifecycleState();
        if (state == VolumeBackup.LifecycleState.Available || state == VolumeBackup.LifecycleState.Faulty) {
            deleteBackup(id);
        }
        return state == VolumeBackup.LifecycleState.Terminated;
    }

    private static boolean passing(BooleanSupplier step) {
        try {
            return step.getAsBoolean();
        } catch (BmcException e) {
            if (PASSING_STATUSES.contains(e.getStatusCode())) {
                return false;
            }
            throw e;
        }
    }
}
