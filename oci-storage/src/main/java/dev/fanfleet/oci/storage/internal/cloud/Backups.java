package dev.fanfleet.oci.storage.internal.cloud;

import com.oracle.bmc.core.Blockstorage;
import com.oracle.bmc.core.model.CopyVolumeBackupDetails;
import com.oracle.bmc.core.model.CreateVolumeBackupDetails;
import com.oracle.bmc.core.requests.CopyVolumeBackupRequest;
import com.oracle.bmc.core.requests.CreateVolumeBackupRequest;
import com.oracle.bmc.core.requests.DeleteVolumeBackupRequest;
import com.oracle.bmc.core.requests.GetVolumeBackupRequest;
import com.oracle.bmc.core.requests.ListVolumeBackupsRequest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Requests about volume backups. A change returns once it is accepted, and a creation leaves a 409 to the caller. */
public final class Backups {
    private static final String READ = "inspect volume-backups";
    private static final String MANAGE = "manage volume-backups";

    private final Requests requests;
    private final Blockstorage storage;

    Backups(Requests requests, Blockstorage storage) {
        this.requests = requests;
        this.storage = storage;
    }

    /** Empty on a 404, which does not prove that the backup is gone. */
    public Optional<Backup> find(String id) {
        return Requests.find(() -> SdkMapper.backup(requests.send(
                        RequestDescription.reading("read backup " + id, READ),
                        () -> storage.getVolumeBackup(GetVolumeBackupRequest.builder()
                                .volumeBackupId(id)
                                .build()))
                .getVolumeBackup()));
    }

    /** The backups of a compartment, TERMINATED ones included. */
    public List<Backup> list(String compartmentId) {
        return requests.list(RequestDescription.reading("list the backups of " + compartmentId, READ), page -> {
            var answer = storage.listVolumeBackups(ListVolumeBackupsRequest.builder()
                    .compartmentId(compartmentId)
                    .limit(Requests.PAGE_SIZE)
                    .page(page)
                    .build());
            return new Requests.Page<>(answer.getItems().stream().map(SdkMapper::backup), answer.getOpcNextPage());
        });
    }

    /** The backup as it is now. Empty only if it is not found and its compartment, which can be listed, lacks it. */
    public Optional<Backup> current(Backup backup) {
        return find(backup.id())
                .or(() -> list(backup.compartmentId()).stream()
                        .filter(listed -> listed.id().equals(backup.id()))
                        .findAny());
    }

    /** A full backup under the volume's own key, in the volume's compartment. */
    public Backup create(Volume volume, String name, String token) {
        Map<String, Map<String, Object>> definedTags = DefinedTags.ofClone(volume, Map.of());
        var details = CreateVolumeBackupDetails.builder()
                .volumeId(volume.id())
                .displayName(name)
                .type(CreateVolumeBackupDetails.Type.Full)
                .definedTags(definedTags);
        Optional.ofNullable(volume.kmsKeyId()).ifPresent(details::kmsKeyId);
        RequestDescription action = RequestDescription.changing("back up volume " + volume.id(), MANAGE, "use volumes")
                .encrypting(volume.kmsKeyId())
                .tagging(definedTags);
        return SdkMapper.backup(requests.send(
                        action,
                        () -> storage.createVolumeBackup(CreateVolumeBackupRequest.builder()
                                .createVolumeBackupDetails(details.build())
                                .opcRetryToken(token)
                                .build()))
                .getVolumeBackup());
    }

    /** Returns the backup in the other region, which has the same name. Without a key, Oracle manages it. */
    public Backup copy(Backup backup, String region, @Nullable String kmsKeyId, String token) {
        var details =
                CopyVolumeBackupDetails.builder().destinationRegion(region).displayName(backup.name());
        Optional.ofNullable(kmsKeyId).ifPresent(details::kmsKeyId);
        RequestDescription action = RequestDescription.changing(
                        "copy backup " + backup.id() + " to " + region, MANAGE, "{VOLUME_BACKUP_COPY}")
                .encrypting(kmsKeyId);
        return SdkMapper.backup(requests.send(
                        action,
                        () -> storage.copyVolumeBackup(CopyVolumeBackupRequest.builder()
                                .volumeBackupId(backup.id())
                                .copyVolumeBackupDetails(details.build())
                                .opcRetryToken(token)
                                .build()))
                .getVolumeBackup());
    }

    /** Deletes a backup, retrying after a 409. One that is already being deleted is no error. */
    public void delete(Backup backup) {
        requests.remove(
                () -> requests.send(
                        RequestDescription.changing("delete backup " + backup.id(), MANAGE),
                        () -> storage.deleteVolumeBackup(DeleteVolumeBackupRequest.builder()
                                .volumeBackupId(backup.id())
                                .build())),
                () -> current(backup).filter(Backup::live).isEmpty());
    }
}
