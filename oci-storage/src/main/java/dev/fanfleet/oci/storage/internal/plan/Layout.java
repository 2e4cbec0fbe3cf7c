package dev.fanfleet.oci.storage.internal.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The volumes of a share, and their readers. The dataset is part 0, and a new clone comes after its parent.
 *
 * @param spare the clones that exist and that none of the share's nodes will read
 */
public record Layout(List<Part> parts, List<String> spare) {
    /**
     * One volume.
     *
     * @param volumeId null for a clone that is yet to be made
     * @param parent the part that a new clone is made from, else 0
     * @param round when a new clone is made, from 1; else 0
     */
    public record Part(
            @Nullable String volumeId, int parent, int round, List<String> staying, List<String> joining, int others) {
        public boolean exists() {
            return volumeId != null;
        }

        public int readers() {
            return staying.size() + joining.size();
        }

        /** Everyone who shares the volume's bandwidth. */
        public int load() {
            return readers() + others;
        }
    }

    public int nodes() {
        return parts.stream().mapToInt(Part::readers).sum();
    }

    public int joining() {
        return parts.stream().mapToInt(part -> part.joining().size()).sum();
    }

    public List<String> joiningNodes() {
        return parts.stream().flatMap(part -> part.joining().stream()).toList();
    }

    public int newClones() {
        return (int) parts.stream().filter(part -> !part.exists()).count();
    }

    public int rounds() {
        return parts.stream().mapToInt(Part::round).max().orElse(0);
    }

    /** The most readers on any volume that one of the share's nodes reads. */
    public int heaviestLoad() {
        return parts.stream()
                .filter(part -> part.readers() > 0)
                .mapToInt(Part::load)
                .max()
                .orElse(1);
    }
}
