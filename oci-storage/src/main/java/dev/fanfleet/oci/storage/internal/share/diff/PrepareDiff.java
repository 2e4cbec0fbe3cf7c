package dev.fanfleet.oci.storage.internal.share.diff;

import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.plan.CloneRules;
import dev.fanfleet.oci.storage.internal.plan.NodeLimits;
import dev.fanfleet.oci.storage.internal.plan.ShareLayout;
import dev.fanfleet.oci.storage.internal.plan.SharePlanner;
import dev.fanfleet.oci.storage.internal.plan.VolumeLayout;
import dev.fanfleet.oci.storage.internal.share.observe.ShareSnapshot;
import dev.fanfleet.oci.storage.internal.share.observe.WantedShare;
import dev.fanfleet.oci.storage.internal.share.step.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The steps that give a supply fully copied clones for a number of nodes. They touch no node and no attachment. */
public final class PrepareDiff {
    private PrepareDiff() {}

    public static ShareChanges forNodes(int nodes, WantedShare wanted, ShareSnapshot snapshot, History history) {
        Set<String> served =
                snapshot.attachments().stream().map(Attachment::instanceId).collect(Collectors.toSet());
        List<PartDiff> parts = IntStream.rangeClosed(1, wanted.parts().size())
                .mapToObj(number -> {
                    ShareSnapshot part = snapshot.ofPart(number);
                    return new PartDiff(
                            wanted,
                            number,
                            part,
                            history,
                            Assignment.of(part.attachments(), served, history, held -> false));
                })
                .toList();
        CloneRules rules = wanted.cloneRules();
        List<Volume> made = snapshot.clones().stream().filter(history::made).toList();
        ShareLayout layout = new SharePlanner(
                        rules, wanted.prices(), wanted.capacity().without(made), NodeLimits.NONE)
                .plan(parts.stream()
                        .map(part -> part.forPlanner(nodes, rules::readers))
                        .toList());
        Set<String> notReady = snapshot.clones().stream()
                .filter(clone -> clone.copying() || clone.state() == Volume.State.UNKNOWN)
                .map(Volume::id)
                .collect(Collectors.toSet());

        List<Step> additions = new ArrayList<>();
        List<Step.DeleteClone> deletions = new ArrayList<>();
        for (PartDiff part : parts) {
            VolumeLayout volumes = layout.parts().get(part.number() - 1);
            additions.addAll(part.volumeSteps(
                    volumes,
                    index -> notReady.contains(volumes.volumes().get(index).volumeId())));
            part.spareClones(volumes).stream()
                    .filter(clone -> history.mayRemove(clone)
                            && snapshot.attachmentsOf(clone.id()).isEmpty())
                    .forEach(clone -> deletions.add(RemovalDiff.deletion(snapshot, clone)));
        }
        return new ShareChanges(layout, List.of(), List.of(), additions, deletions, List.of(), List.of());
    }
}
