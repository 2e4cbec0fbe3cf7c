package dev.fanfleet.oci.storage.internal.plan;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The volumes of a share for one part of its dataset, and their readers. The dataset comes first, and a new clone comes after its parent.
 *
 * @param spare the clones that exist and that none of the share's nodes will read
 */
public record VolumeLayout(List<PlannedVolume> volumes, List<String> spare) {
    /**
     * One volume.
     *
     * @param volumeId null for a clone that is yet to be made
     * @param parent the index of the volume that a new clone is made from, else 0
     * @param staying the share's nodes that read it already; {@code joining} are those that will be attached
     * @param others how many other instances read it
     * @param round when a new clone is made, from 1; else 0
     */
    public record PlannedVolume(
            @Nullable String volumeId,
            VolumeLimits limits,
            int parent,
            int round,
            List<String> staying,
            List<String> joining,
            int others) {
        public boolean exists() {
            return volumeId != null;
        }

        public int readers() {
            return staying.size() + joining.size();
        }

        /** Whether nobody reads it before the share's new nodes are attached. */
        public boolean detached() {
            return staying.isEmpty() && others == 0;
        }

        /** Everyone who shares the volume's bandwidth. */
        public int load() {
            return readers() + others;
        }
    }

    /** The indices of the volumes from which new clones are made. */
    public Set<Integer> parents() {
        return volumes.stream()
                .filter(volume -> !volume.exists())
                .map(PlannedVolume::parent)
                .collect(Collectors.toSet());
    }

    public int nodes() {
        return volumes.stream().mapToInt(PlannedVolume::readers).sum();
    }

    public int newClones() {
        return (int) volumes.stream().filter(volume -> !volume.exists()).count();
    }

    public int rounds() {
        return volumes.stream().mapToInt(PlannedVolume::round).max().orElse(0);
    }
}
