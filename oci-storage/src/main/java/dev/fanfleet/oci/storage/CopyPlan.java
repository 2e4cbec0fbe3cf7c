package dev.fanfleet.oci.storage;

import dev.fanfleet.core.Renderable;
import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.copy.WantedCopy;
import dev.fanfleet.oci.storage.internal.plan.VolumeLimits;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Collectors;

/** What {@link OciStorage#copy} would do, and what that costs. Immutable. */
public final class CopyPlan implements Renderable {
    final WantedCopy wanted;
    final SortedMap<Integer, Volume> restored;
    private final int backups;
    private final Prices prices;
    private final List<String> warnings;

    CopyPlan(
            WantedCopy wanted, SortedMap<Integer, Volume> restored, int backups, Prices prices, List<String> warnings) {
        this.wanted = wanted;
        this.restored = restored;
        this.backups = backups;
        this.prices = prices;
        this.warnings = List.copyOf(warnings);
    }

    /** What the finished copy costs in US dollars for a month of 744 hours. */
    public BigDecimal costPerMonth() {
        return prices.perMonth(wanted.parts().stream().map(wanted::limits));
    }

    @Override
    public String toHtml() {
        return Html.card(
                title(),
                steps().stream().map(step -> Html.element("p", "", step)).collect(Collectors.joining()));
    }

    /** The steps, the key and the costs. */
    @Override
    public String toString() {
        return title() + "\n" + String.join("\n", steps());
    }

    String title() {
        DatasetCopy copy = wanted.description();
        return "Copy " + copy.source().name() + " to " + copy.availabilityDomain() + " as " + copy.name();
    }

    private List<String> steps() {
        Optional<String> region = wanted.description().region();
        String volumes = MessageText.count(wanted.parts().size(), "volume");
        List<String> steps = new ArrayList<>();
        if (backups > 0 || !restored.isEmpty()) {
            steps.add("Resume: " + MessageText.count(backups, "backup") + " and "
                    + MessageText.count(restored.size(), "volume") + " exist already");
        }
        steps.add("Back up " + volumes + " in " + wanted.source().get(0).availabilityDomain());
        region.ifPresent(other -> steps.add("Copy the backups to " + other));
        steps.add("Restore " + volumes + " of " + wanted.limits(1) + ", with " + key());
        steps.add("Delete the backups, and seal the copy");
        // Backups lie in Object Storage, whose list price is that of a volume at 0 VPU.
        BigDecimal hourly = prices.perHour(wanted.source().stream().map(part -> new VolumeLimits(part.sizeGb(), 0)));
        steps.add("Cost: " + Prices.dollars(costPerMonth()) + " a month, and at most " + Prices.dollars(hourly)
                + " an hour for the backups"
                + (region.isPresent() ? " in each region. OCI may also bill the transfer between the regions" : ""));
        warnings.forEach(warning -> steps.add("Warning: " + warning));
        return steps;
    }

    private String key() {
        String had = wanted.source().get(0).kmsKeyId();
        String gets = wanted.kmsKeyId(1);
        if (gets == null) {
            return "a key that Oracle manages" + (had == null ? "" : ", in place of the source's Vault key");
        }
        return (gets.equals(had) ? "the source's Vault key " : "the Vault key ") + gets;
    }
}
