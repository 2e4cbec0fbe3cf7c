package dev.fanfleet.oci.storage.internal.plan;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The volumes of a share and their readers, for each part of its dataset.
 *
 * @param obstacle why it cannot be built, or would not give what was asked
 */
public record ShareLayout(List<VolumeLayout> parts, NodeLimits nodeLimits, Optional<String> obstacle) {
    private static final long PARAVIRTUALIZED_IOPS = 150_000;

    /** The dataset's and the clones. */
    public Stream<VolumeLayout.PlannedVolume> volumes() {
        return parts.stream().flatMap(part -> part.volumes().stream());
    }

    public Stream<VolumeLayout.PlannedVolume> clones() {
        return parts.stream().flatMap(part -> part.volumes().stream().skip(1));
    }

    public List<VolumeLimits> newClones() {
        return clones().filter(clone -> !clone.exists())
                .map(VolumeLayout.PlannedVolume::limits)
                .toList();
    }

    /** The nodes that get at least one volume. */
    public List<String> joiningNodes() {
        return volumes().flatMap(volume -> volume.joining().stream()).distinct().toList();
    }

    public int nodes() {
        return parts.get(0).nodes();
    }

    public int rounds() {
        return parts.stream().mapToInt(VolumeLayout::rounds).max().orElse(0);
    }

    /** The MB/s of the slowest node while all read at once. A stripe is as fast as its slowest part, times its parts. */
    public double throughputPerNode() {
        double slowest = read().mapToDouble(
                        volume -> parts.size() * volume.limits().kilobytesPerSecond() / (1000.0 * volume.load()))
                .min()
                .orElse(0);
        return Math.min(slowest, nodeLimits.ceiling());
    }

    public long iopsPerNode() {
        long most = nodeLimits.paravirtualized() ? PARAVIRTUALIZED_IOPS : Long.MAX_VALUE;
        return read().mapToLong(
                        volume -> parts.size() * Math.min(most, volume.limits().iops()) / volume.load())
                .min()
                .orElse(0);
    }

    /** The volumes that the share's nodes read. */
    public Stream<VolumeLayout.PlannedVolume> read() {
        return volumes().filter(volume -> volume.readers() > 0);
    }
}
