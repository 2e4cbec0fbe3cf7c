package dev.fanfleet.oci.storage.internal.plan;

import java.util.List;
import java.util.Set;

/**
 * A volume that exists, as the planner sees it.
 *
 * @param readers the share's nodes that read it, and go on doing so
 * @param others the other instances that hold it. They count against the limit, and cannot be attached to it again
 * @param open whether it may take new readers
 * @param cloning whether and when it can be cloned
 * @param copies how many clones of it are being copied now
 */
public record VolumeUsage(
        String id,
        VolumeLimits limits,
        List<String> readers,
        Set<String> others,
        boolean open,
        Cloning cloning,
        int copies) {
    public enum Cloning {
        NOW,
        ONCE_HYDRATED,
        NEVER
    }

    int load() {
        return readers.size() + others.size();
    }
}
