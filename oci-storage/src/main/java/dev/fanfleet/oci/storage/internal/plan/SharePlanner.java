package dev.fanfleet.oci.storage.internal.plan;

import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.oci.storage.Prices;
import dev.fanfleet.oci.storage.internal.cloud.Capacity;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Lays out a whole share: decides what the new clones are like, and has {@link Planner} place the nodes on each part. */
public record SharePlanner(CloneRules rules, Prices prices, Capacity capacity, NodeLimits nodeLimits) {
    /** One part of the dataset with its clones, and the nodes that read none of them yet. */
    public record Part(VolumeUsage dataset, List<VolumeUsage> clones, List<String> unplaced) {}

    /** For a dataset that nobody reads yet. */
    public ShareLayout plan(int nodes) {
        Part part = new Part(
                new VolumeUsage("", rules.dataset(), List.of(), Set.of(), true, VolumeUsage.Cloning.NOW, 0),
                List.of(),
                IntStream.range(0, nodes).mapToObj(Integer::toString).toList());
        return plan(Collections.nCopies(rules.parts(), part));
    }

    public ShareLayout plan(List<Part> parts) {
        Optional<VolumeLimits> clone = newClone(parts);
        // If no clone would do, the layout shows whether one is needed at all.
        VolumeLimits planned = clone.orElse(rules.untuned());
        IdentityHashMap<Part, VolumeLayout> byPart = new IdentityHashMap<>();
        List<VolumeLayout> layouts = parts.stream()
                .map(any -> byPart.computeIfAbsent(
                        any,
                        part -> new Planner(this::readers, planned, Math.max(1, rules.readers(planned))).plan(part)))
                .toList();
        int newClones = layouts.stream().mapToInt(VolumeLayout::newClones).sum();
        return new ShareLayout(layouts, nodeLimits, obstacle(parts, clone.isPresent(), planned, newClones));
    }

    private Optional<String> obstacle(List<Part> parts, boolean found, VolumeLimits clone, int newClones) {
        if (rules.tuned()
                && ((!found && newClones > 0) || rules.minThroughput().orElseThrow() > nodeLimits.ceiling())) {
            return Optional.of(new Shortfall(this, parts).explain());
        }
        if (!capacity.holds(newClones, clone.sizeGb())) {
            return Optional.of(String.format(
                    Locale.ROOT,
                    "It takes %s, with %,d GB. %s",
                    MessageText.count(newClones, "new clone"),
                    newClones * clone.sizeGb(),
                    Shortfall.capacityLeft(capacity)));
        }
        return Optional.empty();
    }

    private Optional<VolumeLimits> newClone(List<Part> parts) {
        return rules.tuned()
                ? tuner().cheapest(waiting(parts)).map(CloneTuner.Choice::volume)
                : Optional.of(rules.untuned());
    }

    CloneTuner tuner() {
        return new CloneTuner(rules, prices, capacity, nodeLimits.singlePath().isEmpty());
    }

    /** Whether the volumes that exist, or new ones, give every unplaced node the throughput. */
    boolean canServe(List<Part> parts) {
        return waiting(parts).stream().allMatch(nodes -> nodes == 0)
                || newClone(parts).isPresent();
    }

    private List<Integer> waiting(List<Part> parts) {
        return parts.stream().map(part -> Planner.waiting(part, this::readers)).toList();
    }

    /** A tuned share does not count on a level that its nodes cannot use, unless the user has fixed that level. */
    int readers(VolumeLimits volume) {
        boolean unusable = rules.tuned()
                && volume.ultraHigh()
                && nodeLimits.singlePath().isPresent()
                && rules.vpusPerGb().orElse(0) != volume.vpusPerGb();
        return unusable ? 0 : rules.readers(volume);
    }
}
