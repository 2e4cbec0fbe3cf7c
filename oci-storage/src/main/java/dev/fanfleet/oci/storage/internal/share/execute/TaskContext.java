package dev.fanfleet.oci.storage.internal.share.execute;

import dev.fanfleet.oci.storage.internal.share.observe.ShareObserver;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import dev.fanfleet.oci.storage.internal.work.WorkerPool;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * What the tasks of one list of steps share.
 *
 * @param volumes the task of each volume that gets readers or clones, by its key
 * @param removing the ids of the attachments and clones whose removal has not ended
 */
record TaskContext(
        ShareObserver observer,
        WorkerPool workers,
        Journal journal,
        ExpectedAttachments expected,
        StepProgress progress,
        PollSchedule polls,
        Map<String, VolumeTask> volumes,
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
}
