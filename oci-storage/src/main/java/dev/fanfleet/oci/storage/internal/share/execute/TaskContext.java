package dev.fanfleet.oci.storage.internal.share.execute;

import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.share.observe.ShareObserver;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import dev.fanfleet.oci.storage.internal.work.WorkerPool;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * What the tasks of one list of steps share.
 *
 * @param volumes the task of each volume that gets readers or clones, by its key
 * @param attaching the tasks that attach each node, by its id
 * @param removing the ids of the attachments and clones whose removal has not ended
 */
record TaskContext(
        ShareObserver observer,
        WorkerPool workers,
        NodeDisks disks,
        NodeWaits waits,
        Journal journal,
        ExpectedAttachments expected,
        StepProgress progress,
        PollSchedule polls,
        Map<String, VolumeTask> volumes,
        Map<String, List<AwaitAttachmentTask>> attaching,
        Set<String> removing) {

    StorageServices services() {
        return observer.services();
    }

    VolumeTask add(String key, VolumeTask volume) {
        volumes.put(key, volume);
        return volume;
    }

    VolumeTask volume(String key) {
        return Objects.requireNonNull(volumes.get(key), key);
    }

    AwaitAttachmentTask add(AwaitAttachmentTask task) {
        attaching.computeIfAbsent(task.node.id(), id -> new ArrayList<>()).add(task);
        return task;
    }

    List<AwaitAttachmentTask> attaching(Instance node) {
        return attaching.getOrDefault(node.id(), List.of());
    }
}
