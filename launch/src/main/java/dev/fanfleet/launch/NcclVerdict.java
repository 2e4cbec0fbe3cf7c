package dev.fanfleet.launch;

import dev.fanfleet.core.Renderable;
import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.internal.nccl.BandwidthChart;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An nccl-tests run, judged against a threshold. Immutable. */
public final class NcclVerdict implements Renderable {
    private final NcclResult result;
    private final double wanted;
    private final List<String> problems;

    NcclVerdict(NcclResult result, double wanted, List<String> otherProblems) {
        checkThreshold(wanted);
        List<String> found = new ArrayList<>(otherProblems);
        if (result.wrongValues().orElse(0) > 0) {
            found.add(MessageText.count(result.wrongValues().getAsLong(), "value") + " came out wrong.");
        }
        if (result.averageBusBandwidth().isEmpty()) {
            found.add("The run did not finish: its closing average is missing.");
        }
        result.unreadable()
                .ifPresent(unreadable -> found.add(MessageText.count(unreadable.rows(), "row")
                        + " of the table could not be read" + (unreadable.rows() > 1 ? ". The first is " : ": ")
                        + MessageText.quoted(unreadable.first())));
        if (result.peakBusBandwidth() < wanted) {
            found.add("The peak of " + NcclResult.rate(result.peakBusBandwidth()) + " is below "
                    + NcclResult.rate(wanted) + ".");
        }
        this.result = result;
        this.wanted = wanted;
        this.problems = List.copyOf(found);
    }

    static void checkThreshold(double wanted) {
        boolean positive = wanted > 0 && Double.isFinite(wanted);
        Require.that(positive, "minPeakBusBandwidth", wanted, "must be a positive number of GB/s");
    }

    /** Whether there are no {@link #problems()}. */
    public boolean passed() {
        return problems.isEmpty();
    }

    /**
     * Returns this verdict if the run passed.
     *
     * @throws NcclCheckFailedException if it did not
     */
    public NcclVerdict requirePassed() {
        if (!passed()) {
            throw new NcclCheckFailedException(this);
        }
        return this;
    }

    /** A sentence for each reason to fail. */
    public List<String> problems() {
        return problems;
    }

    /** What was measured. */
    public NcclResult result() {
        return result;
    }

    @Override
    public String toHtml() {
        String reasons = problems.stream()
                .map(problem -> Html.element("p", "ff-bad", problem))
                .collect(Collectors.joining());
        return Html.card(
                title(),
                reasons
                        + Html.element("p", "", result.toString())
                        + BandwidthChart.svg(result.busBandwidths(), OptionalDouble.of(wanted)));
    }

    /** The verdict, the figures, and a line for each problem. */
    @Override
    public String toString() {
        return title() + ". " + result
                + problems.stream().map(problem -> "\n  " + problem).collect(Collectors.joining());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof NcclVerdict that
                && result.equals(that.result)
                && Double.compare(wanted, that.wanted) == 0
                && problems.equals(that.problems);
    }

    @Override
    public int hashCode() {
        return Objects.hash(result, wanted, problems);
    }

    private String title() {
        return "Fabric check " + (passed() ? "passed" : "failed");
    }
}
