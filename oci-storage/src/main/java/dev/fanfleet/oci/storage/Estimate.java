package dev.fanfleet.oci.storage;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Renderable;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.text.Table;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.oci.storage.internal.cloud.Capacity;
import dev.fanfleet.oci.storage.internal.plan.CloneRules;
import dev.fanfleet.oci.storage.internal.plan.NodeLimits;
import dev.fanfleet.oci.storage.internal.plan.PartsAdvice;
import dev.fanfleet.oci.storage.internal.plan.ShareLayout;
import dev.fanfleet.oci.storage.internal.plan.SharePlanner;
import dev.fanfleet.oci.storage.internal.plan.TreePicture;
import dev.fanfleet.oci.storage.internal.plan.VolumeLayout;
import dev.fanfleet.oci.storage.internal.plan.VolumeLimits;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What sharing a volume takes, gives and costs, by Oracle's documented figures. Needs no credentials. Immutable. */
public final class Estimate implements Renderable {
    private static final int MOST_ROWS = 12;

    private static final int MOST_NODES = 1_000_000;
    private static final int BALANCED_VPUS = 10;

    private final ShareLayout layout;
    private final Prices prices;

    Estimate(ShareLayout layout, Prices prices) {
        this.layout = layout;
        this.prices = prices;
    }

    /** For a detached volume, with eight readers for each copy, at list prices. */
    public static Estimate of(DatasetVolume volume, int nodes) {
        return of(volume, nodes, CloneRules.DEFAULT_READERS, Prices.list());
    }

    /** For a detached volume. Throws {@link InvalidValueException} for more readers than OCI allows. */
    public static Estimate of(DatasetVolume volume, int nodes, int readersPerVolume, Prices prices) {
        Require.between("nodes", nodes, 1, MOST_NODES);
        Require.positive("readersPerVolume", readersPerVolume);
        return of(CloneRules.withReaders(volume.eachPart(), volume.parts(), readersPerVolume), nodes, prices);
    }

    /** As {@link #advise(Size, int, int, Prices)}, at list prices. */
    public static Estimate advise(Size size, int nodes, int minThroughputPerNode) {
        return advise(size, nodes, minThroughputPerNode, Prices.list());
    }

    /**
     * For a dataset that is yet to be loaded, at 10 VPU/GB, and shared with {@link Multiattach#tuneClones()}. Its {@link
     * #parts()} are the fewest that cost at most 1% more than the cheapest number. No shape's ceiling and no limit of a
     * tenancy is counted.
     *
     * @throws InvalidValueException if no number of parts holds the size or gives the MB/s
     */
    public static Estimate advise(Size size, int nodes, int minThroughputPerNode, Prices prices) {
        VolumeLimits fastest = new VolumeLimits(VolumeLimits.LARGEST_GB, VolumeLimits.HIGHEST_VPUS);
        Size largest = Size.gibibytes(PartsAdvice.MOST_PARTS * fastest.sizeGb());
        Require.that(
                size.toBytes() > 0 && size.compareTo(largest) <= 0, "size", size, "must be from a byte to " + largest);
        Require.between("nodes", nodes, 1, MOST_NODES);
        Require.between(
                "minThroughputPerNode",
                minThroughputPerNode,
                1,
                PartsAdvice.MOST_PARTS * fastest.kilobytesPerSecond() / 1000);
        Size whole = Size.gibibytes(Size.bytes(size.toBytes() - 1).toGibibytes() + 1);
        return of(
                PartsAdvice.best(whole, BALANCED_VPUS, nodes, minThroughputPerNode, prices, NodeLimits.NONE)
                        .orElseThrow(),
                nodes,
                prices);
    }

    private static Estimate of(CloneRules rules, int nodes, Prices prices) {
        rules.check();
        return new Estimate(new SharePlanner(rules, prices, Capacity.UNKNOWN, NodeLimits.NONE).plan(nodes), prices);
    }

    /** On how many volumes the dataset lies. */
    public int parts() {
        return layout.parts().size();
    }

    /** The size of the dataset's volumes together. Advice may raise it, since a part has at least 50 GiB. */
    public Size datasetSize() {
        return Size.gibibytes(dataset().sizeGb() * parts());
    }

    /** How many of the nodes read each volume: first the dataset, then its clones. With parts, those of the first. */
    public List<Integer> readers() {
        return firstPart().volumes().stream()
                .map(VolumeLayout.PlannedVolume::readers)
                .toList();
    }

    /** The rounds of cloning still to do. Each but the last waits for a copy, which can take 30 minutes. */
    public int rounds() {
        return layout.rounds();
    }

    /** The MB/s of the slowest node while all read at once. A plan's figure counts the ceiling of each node's shape. */
    public double throughputPerNode() {
        return layout.throughputPerNode();
    }

    /** The IOPS of the slowest node while all read at once. */
    public long iopsPerNode() {
        return layout.iopsPerNode();
    }

    /** How long the slowest node takes to read {@link #datasetSize()} once, while all read. Less data takes less. */
    public Duration readTime() {
        return Duration.ofSeconds((long) Math.ceil((double) datasetSize().toBytes() / (throughputPerNode() * 1e6)));
    }

    /** The dataset and its clones together, as limits and quotas count them. */
    public Size totalCapacity() {
        return Size.gibibytes(
                layout.volumes().mapToLong(volume -> volume.limits().sizeGb()).sum());
    }

    /** The dollars an hour for the dataset and its clones. */
    public BigDecimal costPerHour() {
        return prices.perHour(layout.volumes().map(VolumeLayout.PlannedVolume::limits));
    }

    /** The dollars an hour for the clones alone. */
    public BigDecimal cloneCostPerHour() {
        return prices.perHour(layout.clones().map(VolumeLayout.PlannedVolume::limits));
    }

    /** The dollars an hour saved against a plain copy of the dataset for each node. Negative where the share costs more. */
    public BigDecimal savingPerHour() {
        VolumeLimits copies = new VolumeLimits(
                dataset().sizeGb() * parts() * layout.nodes(), dataset().vpusPerGb());
        return prices.perHour(Stream.of(copies)).subtract(costPerHour());
    }

    @Override
    public String toHtml() {
        return Html.card(title(), body());
    }

    /** The volumes and the figures, as tables. */
    @Override
    public String toString() {
        return title() + "\n\n" + volumes() + "\n\n" + figures();
    }

    String title() {
        List<Integer> read = readers().stream().filter(count -> count > 0).toList();
        String split = read.size() == 1 || read.size() > MOST_ROWS
                ? ""
                : read.stream().map(String::valueOf).collect(Collectors.joining(", ", " (", ")"));
        return MessageText.count(layout.nodes(), "node") + " on "
                + MessageText.count(read.size(), readers().get(0) == 0 ? "clone" : "volume") + split
                + (parts() == 1 ? "" : " for each of " + parts() + " parts");
    }

    String body() {
        return TreePicture.html(firstPart()) + figures().toHtml();
    }

    private VolumeLayout firstPart() {
        return layout.parts().get(0);
    }

    private VolumeLimits dataset() {
        return firstPart().volumes().get(0).limits();
    }

    private Table volumes() {
        Table table = new Table("Volume", "Made", "Readers").alignRight(2);
        List<VolumeLayout.PlannedVolume> volumes = firstPart().volumes();
        if (volumes.size() <= MOST_ROWS) {
            for (int n = 0; n < volumes.size(); n++) {
                VolumeLayout.PlannedVolume planned = volumes.get(n);
                table.row(
                        TreePicture.name(n),
                        planned.exists()
                                ? "exists"
                                : "round " + planned.round() + ", from " + TreePicture.name(planned.parent()),
                        planned.readers()
                                + (planned.others() == 0 ? "" : " + " + MessageText.count(planned.others(), "other")));
            }
        } else {
            volumes.stream()
                    .collect(Collectors.groupingBy(
                            VolumeLayout.PlannedVolume::round,
                            TreeMap::new,
                            Collectors.summarizingInt(VolumeLayout.PlannedVolume::readers)))
                    .forEach((round, readers) -> table.row(
                            MessageText.count(readers.getCount(), "volume"),
                            round == 0 ? "before" : "round " + round,
                            readers.getSum()));
        }
        return table;
    }

    private Table figures() {
        Table figures = sizes().row(
                        "Each node",
                        String.format(Locale.ROOT, "%,.1f MB/s, %,d IOPS", throughputPerNode(), iopsPerNode())
                                + layout.nodeLimits()
                                        .slowest()
                                        .filter(slowest -> slowest.megabytesPerSecond() <= throughputPerNode())
                                        .map(slowest -> "; the most that " + slowest.shape() + " reads")
                                        .orElse(""))
                .row("One read", MessageText.duration(readTime()) + " for a node to read all " + datasetSize())
                .row(
                        "Cloning",
                        rounds() == 0
                                ? "none"
                                : MessageText.count(layout.newClones().size(), "new clone") + " in "
                                        + MessageText.count(rounds(), "round"))
                .row("Capacity", totalCapacity())
                .row(
                        "Cost",
                        Prices.dollars(costPerHour()) + " an hour with the dataset, at "
                                + (prices.equals(Prices.list()) ? "list" : "your") + " prices");
        return savingPerHour().signum() > 0
                ? figures.row("Saving", Prices.dollars(savingPerHour()) + " an hour against a copy per node")
                : figures;
    }

    private Table sizes() {
        List<VolumeLimits> clones = layout.clones()
                .map(VolumeLayout.PlannedVolume::limits)
                .distinct()
                .toList();
        if (parts() == 1 && clones.stream().allMatch(dataset()::equals)) {
            return Table.ofFacts("Each volume", dataset().toString());
        }
        Table sizes = Table.ofFacts("Dataset", (parts() == 1 ? "" : parts() + " parts of ") + dataset());
        return clones.isEmpty()
                ? sizes
                : sizes.row("Each clone", clones.stream().map(String::valueOf).collect(Collectors.joining(", or ")));
    }
}
