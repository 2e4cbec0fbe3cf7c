package dev.fanfleet.oci.storage;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Renderable;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.text.Table;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.oci.storage.internal.plan.Planner;
import dev.fanfleet.oci.storage.internal.plan.TreePicture;
import dev.fanfleet.oci.storage.internal.plan.VolumeLayout;
import dev.fanfleet.oci.storage.internal.plan.VolumeLimits;
import dev.fanfleet.oci.storage.internal.plan.VolumeUsage;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What sharing a volume takes, gives and costs, by Oracle's documented figures. Needs no credentials. Immutable. */
public final class Estimate implements Renderable {
    private static final int MOST_ROWS = 12;

    private final VolumeLimits volume;
    private final VolumeLayout layout;
    private final Prices prices;

    Estimate(VolumeLimits volume, VolumeLayout layout, Prices prices) {
        this.volume = volume;
        this.layout = layout;
        this.prices = prices;
    }

    /** For a detached volume, with eight readers for each copy, at list prices. */
    public static Estimate of(DatasetVolume volume, int nodes) {
        return of(volume, nodes, VolumeLimits.DEFAULT_READERS, Prices.list());
    }

    /** For a detached volume. Throws {@link InvalidValueException} for more readers than OCI allows. */
    public static Estimate of(DatasetVolume volume, int nodes, int readersPerVolume, Prices prices) {
        Require.between("nodes", nodes, 1, 1_000_000);
        Require.positive("readersPerVolume", readersPerVolume);
        VolumeLimits performance = new VolumeLimits(volume.size().toGibibytes(), volume.vpusPerGb());
        return new Estimate(
                performance,
                Planner.plan(
                        new VolumeUsage("", List.of(), Set.of(), true, VolumeUsage.Cloning.NOW, 0),
                        List.of(),
                        IntStream.range(0, nodes).mapToObj(Integer::toString).toList(),
                        performance.readers(OptionalInt.of(readersPerVolume), OptionalInt.empty())),
                prices);
    }

    /** How many of the nodes read each volume: first the dataset, then its clones. */
    public List<Integer> readers() {
        return layout.volumes().stream()
                .map(VolumeLayout.PlannedVolume::readers)
                .toList();
    }

    /** The rounds of cloning still to do. Each but the last waits for a copy, which can take 30 minutes. */
    public int rounds() {
        return layout.rounds();
    }

    /** The MB/s of a node on the busiest volume while all read at once. */
    public double throughputPerNode() {
        return volume.megabytesPerSecond() / layout.heaviestLoad();
    }

    /** The IOPS of a node on the busiest volume while all read at once. */
    public long iopsPerNode() {
        return volume.iops() / layout.heaviestLoad();
    }

    /** The dataset and its clones together, as limits and quotas count them. */
    public Size totalCapacity() {
        return Size.gibibytes(volume.sizeGb() * layout.volumes().size());
    }

    /** The dollars an hour for the dataset and its clones. */
    public BigDecimal costPerHour() {
        return cost(layout.volumes().size());
    }

    /** The dollars an hour saved against one volume for each node. Negative where there are more volumes than nodes. */
    public BigDecimal savingPerHour() {
        return cost(layout.nodes()).subtract(costPerHour());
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
                + MessageText.count(read.size(), readers().get(0) == 0 ? "clone" : "volume") + split;
    }

    String body() {
        return TreePicture.html(layout) + figures().toHtml();
    }

    private BigDecimal cost(int volumes) {
        return prices.perHour(volume.sizeGb() * volumes, volume.vpusPerGb());
    }

    private Table volumes() {
        Table table = new Table("Volume", "Made", "Readers").alignRight(2);
        List<VolumeLayout.PlannedVolume> volumes = layout.volumes();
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
        Table figures = new Table(
                        "Each volume", Size.gibibytes(volume.sizeGb()) + " at " + volume.vpusPerGb() + " VPU/GB")
                .row(
                        "Each node",
                        String.format(Locale.ROOT, "%,.1f MB/s, %,d IOPS", throughputPerNode(), iopsPerNode()))
                .row(
                        "Cloning",
                        rounds() == 0
                                ? "none"
                                : MessageText.count(layout.newClones(), "new clone") + " in "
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
}
