package dev.fanfleet.oci.storage;

import dev.fanfleet.core.Renderable;
import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.oci.storage.internal.share.Census;
import dev.fanfleet.oci.storage.internal.share.ShareId;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The expired shares of some compartments, and which of them {@link OciStorage#sweep} would remove. Immutable. */
public final class SweepPlan implements Renderable {
    private final List<String> compartmentIds;
    private final List<Share> removable = new ArrayList<>();
    private final Map<Share, String> kept = new LinkedHashMap<>();

    SweepPlan(OciStorage oci, Collection<String> compartmentIds) {
        this.compartmentIds = List.copyOf(compartmentIds);
        Instant now = oci.context().time().now();
        for (Share share : oci.shares(compartmentIds)) {
            if (share.expiry().filter(now::isAfter).isPresent()) {
                Census.use(oci.context(), share.state())
                        .ifPresentOrElse(reason -> kept.put(share, reason), () -> removable.add(share));
            }
        }
    }

    /** The expired shares that no node uses. */
    public List<Share> removable() {
        return List.copyOf(removable);
    }

    /** The expired shares that a node uses, or that has a node which cannot be asked, with the reason. */
    public Map<Share, String> kept() {
        return Collections.unmodifiableMap(kept);
    }

    List<Share> sweep(OciStorage oci) {
        Set<ShareId> shown = removable.stream().map(share -> share.state().id()).collect(Collectors.toSet());
        List<Share> still = new SweepPlan(oci, compartmentIds)
                .removable.stream()
                        .filter(share -> shown.contains(share.state().id()))
                        .toList();
        Map<String, String> left = new LinkedHashMap<>();
        for (Share share : still) {
            try {
                share.close();
            } catch (IncompleteReleaseException e) {
                left.putAll(e.leftovers());
            }
        }
        if (!left.isEmpty()) {
            throw new IncompleteReleaseException("The sweep is incomplete", left, null);
        }
        return still;
    }

    @Override
    public String toHtml() {
        return Html.card(
                "Sweep",
                lines().stream().map(line -> Html.element("p", "", line)).collect(Collectors.joining()));
    }

    /** A line for each expired share. */
    @Override
    public String toString() {
        return String.join("\n", lines());
    }

    private List<String> lines() {
        List<String> lines = new ArrayList<>();
        removable.forEach(share -> lines.add("REMOVE " + share));
        kept.forEach((share, reason) -> lines.add("Keep " + share + ". " + reason));
        return lines.isEmpty() ? List.of("No share has expired.") : lines;
    }
}
