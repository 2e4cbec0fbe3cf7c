package dev.fanfleet.launch;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Renderable;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.launch.internal.nccl.BandwidthChart;
import dev.fanfleet.launch.internal.nccl.NcclLog;
import dev.fanfleet.launch.internal.nccl.NcclLogReader;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What one run of an nccl-tests or rccl-tests program measured. Bandwidths are in GB/s (10<sup>9</sup> bytes). Immutable. */
public final class NcclResult implements Renderable {
    private final NcclLog log;

    private NcclResult(NcclLog log) {
        this.log = log;
    }

    /**
     * Reads the table of any collective, in the layout from before August 2022 or since. Other programs' lines,
     * NCCL's log and the labels of launchers such as {@code srun}, {@code mpirun} and {@code torchrun} are left out. A
     * row that cannot be read makes {@link #judge} fail. Of a requeued job's log, the last attempt is read.
     *
     * @throws InvalidValueException if the output holds no table with a whole row or several runs, or is past a
     *     limit: 90,000,000 characters, 2,000,000 lines, 1,048,576 characters in a line, or 200,000 rows
     */
    public static NcclResult parse(String output) {
        return new NcclResult(NcclLogReader.read(output));
    }

    /** The bus bandwidth for each message size: out of place, if that was measured. Of rows with one size, the slowest counts. */
    public SortedMap<Size, Double> busBandwidths() {
        SortedMap<Size, Double> bandwidths = new TreeMap<>();
        log.rows().forEach(row -> bandwidths.merge(Size.bytes(row.bytes()), row.outOfPlace(), Math::min));
        return Collections.unmodifiableSortedMap(bandwidths);
    }

    /** The highest of {@link #busBandwidths()}: the figure to compare with the fabric's rating. */
    public double peakBusBandwidth() {
        return Collections.max(busBandwidths().values());
    }

    /** The closing average, which small messages pull far below the peak. Empty if the run did not finish. */
    public OptionalDouble averageBusBandwidth() {
        return log.average();
    }

    /**
     * How many values came out wrong; empty if the run did not check. Old tables count only the measurements that had
     * any.
     */
    public OptionalLong wrongValues() {
        long wrong = Math.max(
                log.rows().stream().mapToLong(NcclLog.Measurement::wrong).sum(),
                log.outOfBounds().orElse(0));
        return wrong > 0 || log.rows().stream().anyMatch(NcclLog.Measurement::checked)
                ? OptionalLong.of(wrong)
                : OptionalLong.empty();
    }

    /** How many ranks took part, if the output lists them. */
    public OptionalInt ranks() {
        return log.ranks();
    }

    /**
     * Passes a run that finished, has no garbled row and no wrong value, and peaks at {@code minPeakBusBandwidth} GB/s
     * or more. {@link NcclCheck#judge} also knows how many ranks to expect.
     *
     * @throws InvalidValueException if the threshold is not a positive number
     */
    public NcclVerdict judge(double minPeakBusBandwidth) {
        return new NcclVerdict(this, minPeakBusBandwidth, List.of());
    }

    Optional<NcclLog.Unreadable> unreadable() {
        return log.unreadable();
    }

    @Override
    public String toHtml() {
        return Html.card(
                "nccl-tests",
                Html.element("p", "", toString()) + BandwidthChart.svg(busBandwidths(), OptionalDouble.empty()));
    }

    /** The peak, the average, the wrong values, the ranks and any unreadable rows, on one line. */
    @Override
    public String toString() {
        Size atPeak = Collections.max(busBandwidths().entrySet(), Map.Entry.comparingByValue())
                .getKey();
        return "Bus bandwidth peaks at " + rate(peakBusBandwidth()) + " (" + atPeak + " messages); "
                + (log.average().isPresent() ? "average " + rate(log.average().getAsDouble()) : "unfinished") + "; "
                + (wrongValues().isPresent()
                        ? MessageText.count(wrongValues().getAsLong(), "wrong value")
                        : "values not checked")
                + (ranks().isPresent() ? "; " + MessageText.count(ranks().getAsInt(), "rank") : "")
                + unreadable()
                        .map(found -> "; " + MessageText.count(found.rows(), "unreadable row"))
                        .orElse("");
    }

    static String rate(double gigabytesPerSecond) {
        return String.format(Locale.ROOT, "%.2f GB/s", gigabytesPerSecond);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof NcclResult result && result.log.equals(log);
    }

    @Override
    public int hashCode() {
        return log.hashCode();
    }
}
