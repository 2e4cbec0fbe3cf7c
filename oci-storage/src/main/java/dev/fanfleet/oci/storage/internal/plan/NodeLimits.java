package dev.fanfleet.oci.storage.internal.plan;

import dev.fanfleet.oci.storage.internal.cloud.Instance;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What the nodes of a share allow, whatever its volumes give.
 *
 * @param slowest the shape with the lowest ceiling, of those that have a known one
 * @param paravirtualized whether any node is attached that way
 * @param singlePath why some node cannot have the multipath that Ultra High Performance needs
 */
public record NodeLimits(Optional<Ceiling> slowest, boolean paravirtualized, Optional<String> singlePath) {
    public static final NodeLimits NONE = new NodeLimits(Optional.empty(), false, Optional.empty());

    private static final int MULTIPATH_OCPUS = 16;
    private static final int MEGABYTES_PER_GBPS = 120;

    /** In MB/s. Oracle lists none for the H100, H200 and MI300X; they are given that of the A100. */
    private static final Map<String, Integer> CEILINGS = Map.ofEntries(
            Map.entry("BM.GPU.B200.8", 12_000),
            Map.entry("BM.GPU.H100.8", 6000),
            Map.entry("BM.GPU.H200.8", 6000),
            Map.entry("BM.GPU.MI300X.8", 6000),
            Map.entry("BM.GPU.A100-v2.8", 6000),
            Map.entry("BM.GPU.A10.4", 6000),
            Map.entry("BM.GPU4.8", 6000),
            Map.entry("BM.GPU3.8", 3000),
            Map.entry("BM.GPU2.2", 3000),
            Map.entry("VM.GPU.A10.2", 5760),
            Map.entry("VM.GPU.A10.1", 2880),
            Map.entry("VM.GPU3.4", 2880),
            Map.entry("VM.GPU3.2", 960),
            Map.entry("VM.GPU2.1", 960),
            Map.entry("VM.GPU3.1", 480),
            Map.entry("VM.Standard3.Flex", 3840),
            Map.entry("VM.Standard.E4.Flex", 4000),
            Map.entry("VM.Standard.E5.Flex", 4800),
            Map.entry("VM.Standard.E6.Flex", 8000));

    /** The most that a node of one shape reads from all of its volumes together. */
    public record Ceiling(String shape, int megabytesPerSecond) {
        @Override
        public String toString() {
            return String.format(Locale.ROOT, "A %s node reads at most %,d MB/s.", shape, megabytesPerSecond);
        }
    }

    public static NodeLimits of(Collection<Instance> nodes, Predicate<Instance> iscsi) {
        return new NodeLimits(
                nodes.stream()
                        .flatMap(node -> ceiling(node).stream())
                        .min(Comparator.comparing(Ceiling::megabytesPerSecond)),
                !nodes.stream().allMatch(iscsi),
                nodes.stream()
                        .flatMap(node -> singlePath(node, iscsi.test(node)).stream())
                        .findFirst());
    }

    /** Why the node cannot have multipath, if that is known. */
    public static Optional<String> singlePath(Instance node, boolean iscsi) {
        Instance.Hardware hardware = node.hardware();
        if (!node.bareMetal() && hardware.ocpus().orElse(MULTIPATH_OCPUS) < MULTIPATH_OCPUS) {
            return Optional.of(node + " is a VM with fewer than " + MULTIPATH_OCPUS + " OCPUs.");
        } else if (iscsi && !hardware.blockVolumePlugin().orElse(true)) {
            return Optional.of(node + " has the Block Volume Management plugin switched off.");
        } else if (!node.consistentDevicePaths()) {
            return Optional.of(node + " runs an image without consistent device paths.");
        }
        return Optional.empty();
    }

    public int ceiling() {
        return slowest.map(Ceiling::megabytesPerSecond).orElse(Integer.MAX_VALUE);
    }

    private static Optional<Ceiling> ceiling(Instance node) {
        Stream<Integer> ofNetwork = node.hardware().networkGbps().stream()
                .filter(gbps -> node.shape().endsWith(".Flex") || !CEILINGS.containsKey(node.shape()))
                .mapToObj(gbps -> (int) (gbps * MEGABYTES_PER_GBPS));
        return Stream.concat(Stream.ofNullable(CEILINGS.get(node.shape())), ofNetwork)
                .min(Comparator.naturalOrder())
                .map(most -> new Ceiling(node.shape(), most));
    }
}
