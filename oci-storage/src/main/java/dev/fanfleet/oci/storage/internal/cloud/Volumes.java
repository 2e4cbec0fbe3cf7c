package dev.fanfleet.oci.storage.internal.cloud;

import com.oracle.bmc.core.Blockstorage;
import com.oracle.bmc.core.model.UpdateVolumeDetails;
import com.oracle.bmc.core.requests.CreateVolumeRequest;
import com.oracle.bmc.core.requests.DeleteVolumeRequest;
import com.oracle.bmc.core.requests.GetVolumeRequest;
import com.oracle.bmc.core.requests.ListVolumesRequest;
import com.oracle.bmc.core.requests.UpdateVolumeRequest;
import com.oracle.bmc.core.responses.GetVolumeResponse;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.oci.storage.OciException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Requests about volumes. A change returns once it is accepted, not when it is complete. */
public final class Volumes {
    private static final String READ = "inspect volumes";
    private static final String MANAGE = "manage volumes";
    private static final int TAG_ATTEMPTS = 5;

    private final Requests requests;
    private final Blockstorage storage;

    Volumes(Requests requests, Blockstorage storage) {
        this.requests = requests;
        this.storage = storage;
    }

    public Volume get(String id) {
        return volume(read(id).getVolume());
    }

    /** Empty on a 404, which does not prove that the volume is gone. */
    public Optional<Volume> find(String id) {
        return Requests.find(() -> get(id));
    }

    /** The volumes of a compartment, TERMINATED ones included. */
    public List<Volume> list(String compartmentId) {
        return requests.list(RequestDescription.reading("list the volumes of " + compartmentId, READ), page -> {
            var answer = storage.listVolumes(ListVolumesRequest.builder()
                    .compartmentId(compartmentId)
                    .limit(Requests.PAGE_SIZE)
                    .page(page)
                    .build());
            return new Requests.Page<>(answer.getItems().stream().map(this::volume), answer.getOpcNextPage());
        });
    }

    /** Creates, clones or restores a volume, retrying after a 409. */
    public Volume create(NewVolume volume) {
        String token = requests.newToken();
        return requests.despiteConflicts(() -> create(volume, token), Optional::empty);
    }

    /** Leaves a 409 to the caller, who may repeat the call with the same token. */
    public Volume create(NewVolume volume, String token) {
        String source =
                volume.sourceId() == null ? "" : (volume.restores() ? " from " : " as a clone of ") + volume.sourceId();
        String what = "create volume " + volume.name() + " of " + volume.sizeGb() + " GB" + source;
        RequestDescription action = volume.restores()
                ? RequestDescription.changing(what, MANAGE, "read volume-backups")
                : RequestDescription.changing(what, MANAGE);
        return volume(requests.send(
                        action.encrypting(volume.kmsKeyId()).tagging(volume.definedTags()),
                        () -> storage.createVolume(CreateVolumeRequest.builder()
                                .createVolumeDetails(SdkMapper.details(volume))
                                .opcRetryToken(token)
                                .build()))
                .getVolume());
    }

    /** Rewrites the free-form tags without losing another writer's change. {@code change} may be called again. */
    public Volume updateTags(String id, UnaryOperator<Map<String, String>> change) {
        return updateTagsIf(volume -> true, id, change);
    }

    /** As {@link #updateTags}, but leaves a volume alone that does not meet the condition. */
    public Volume updateTagsIf(Predicate<Volume> condition, String id, UnaryOperator<Map<String, String>> change) {
        for (int attempt = 1; ; attempt++) {
            GetVolumeResponse current = read(id);
            Volume volume = volume(current.getVolume());
            Map<String, String> tags =
                    condition.test(volume) ? change.apply(new LinkedHashMap<>(volume.tags())) : volume.tags();
            if (tags.equals(volume.tags())) {
                return volume;
            }
            try {
                return requests.despiteConflicts(() -> writeTags(id, tags, current.getEtag()), Optional::empty);
            } catch (OciException e) {
                if (e.status() != 412 || attempt == TAG_ATTEMPTS) {
                    throw e;
                }
            } catch (OutcomeUnknownException e) {
                // Our own write, whose reply was lost, makes the repeat's ETag stale.
                if (!(e.getCause() instanceof OciException last && last.status() == 412) || attempt == TAG_ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    /** Deletes a volume, retrying after a 409. One that is already being deleted is no error. */
    public void delete(Volume volume) {
        requests.remove(
                () -> deleteOnce(volume.id()),
                () -> current(volume).filter(Volume::live).isEmpty());
    }

    /** Leaves a 404 or 409 to the caller. */
    public void deleteOnce(String id) {
        Ocid.require("the volume to delete", "volume", id);
        requests.send(
                RequestDescription.changing("delete volume " + id, MANAGE),
                () -> storage.deleteVolume(
                        DeleteVolumeRequest.builder().volumeId(id).build()));
    }

    /** The volume as it is now. Empty only if it is not found and its compartment, which can be listed, lacks it. */
    public Optional<Volume> current(Volume volume) {
        return find(volume.id())
                .or(() -> list(volume.compartmentId()).stream()
                        .filter(listed -> listed.id().equals(volume.id()))
                        .findAny());
    }

    private Volume volume(com.oracle.bmc.core.model.Volume volume) {
        return SdkMapper.volume(volume, requests.now());
    }

    private GetVolumeResponse read(String id) {
        Ocid.require("volumeId", "volume", id);
        return requests.send(
                RequestDescription.reading("read volume " + id, READ),
                () -> storage.getVolume(GetVolumeRequest.builder().volumeId(id).build()));
    }

    private Volume writeTags(String id, Map<String, String> tags, String etag) {
        return volume(requests.send(
                        RequestDescription.changing("tag volume " + id, MANAGE),
                        () -> storage.updateVolume(UpdateVolumeRequest.builder()
                                .volumeId(id)
                                .ifMatch(etag)
                                .updateVolumeDetails(UpdateVolumeDetails.builder()
                                        .freeformTags(tags)
                                        .build())
                                .build()))
                .getVolume());
    }
}
