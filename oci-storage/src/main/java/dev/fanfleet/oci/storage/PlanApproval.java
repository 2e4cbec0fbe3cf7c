package dev.fanfleet.oci.storage;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.oci.storage.internal.plan.ShareLayout;
import dev.fanfleet.oci.storage.internal.plan.VolumeLayout;
import dev.fanfleet.oci.storage.internal.share.Approval;
import dev.fanfleet.oci.storage.internal.share.SharePreview;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Compares the work of one call to apply with its plan. Doing more is an error if it is exact, and else a warning. */
final class PlanApproval implements Approval {
    private static final int MOST_NODES_NAMED = 3;

    private final MultiattachPlan plan;
    private final boolean exact;
    private final Prices prices;
    private final Events events;
    private final Set<String> removals;

    // What the plan showed, or a warning has reported since.
    private final Set<String> knownNodes;
    private int knownClones;
    private BigDecimal knownCost;

    PlanApproval(MultiattachPlan plan, boolean exact, Prices prices, Events events) {
        SharePreview shown = plan.preview();
        this.plan = plan;
        this.exact = exact;
        this.prices = prices;
        this.events = events;
        this.removals = plan.removals();
        this.knownNodes = new HashSet<>(shown.changes().layout().joiningNodes());
        this.knownClones = shown.changes().layout().newClones().size();
        this.knownCost = cost(shown.changes().layout());
    }

    @Override
    public boolean showsRemovalOf(String id) {
        return removals.contains(id);
    }

    @Override
    public void checkAtStart(SharePreview current) {
        if (!exact) {
            return;
        }
        MultiattachPlan now = new MultiattachPlan(current, prices);
        if (!now.fingerprint().equals(plan.fingerprint())) {
            String more = excess(current.changes().layout())
                    .map(excess -> " Applying it now " + excess + ".")
                    .orElse("");
            throw new PlanChangedException("The plan for the share "
                    + plan.multiattach().name() + " no longer holds." + more
                    + " Nothing was changed. Plan again, and approve the new plan.\nApproved: " + plan.summary()
                    + "\nNow: " + now.summary());
        }
    }

    @Override
    public void checkRound(ShareLayout layout) {
        excess(layout).ifPresent(excess -> {
            String message = "The cloud changed after the plan was made. The share "
                    + plan.multiattach().name() + " now " + excess + ".";
            if (exact) {
                throw new FanfleetException(message + " Plan again, and approve the new plan.");
            }
            events.warning("apply", message + " To refuse that, use applyExactly.");
            knownNodes.addAll(layout.joiningNodes());
            knownClones = Math.max(knownClones, layout.newClones().size());
            knownCost = knownCost.max(cost(layout));
        });
    }

    private Optional<String> excess(ShareLayout layout) {
        List<String> excess = new ArrayList<>();
        List<String> nodes = layout.joiningNodes().stream()
                .filter(node -> !knownNodes.contains(node))
                .toList();
        if (!nodes.isEmpty()) {
            String named = nodes.stream().limit(MOST_NODES_NAMED).collect(Collectors.joining(", "));
            excess.add("attaches " + MessageText.count(nodes.size(), "node") + " that the plan did not show (" + named
                    + (nodes.size() > MOST_NODES_NAMED ? ", ...)" : ")"));
        }
        if (layout.newClones().size() > knownClones) {
            excess.add("makes " + MessageText.count(layout.newClones().size(), "clone") + ", not " + knownClones);
        }
        BigDecimal cost = cost(layout);
        if (cost.compareTo(knownCost) > 0) {
            excess.add("costs " + Prices.dollars(cost) + " an hour, not " + Prices.dollars(knownCost));
        }
        return excess.isEmpty() ? Optional.empty() : Optional.of(String.join("; ", excess));
    }

    private BigDecimal cost(ShareLayout layout) {
        return prices.perHour(layout.volumes().map(VolumeLayout.PlannedVolume::limits));
    }
}
