package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.plan.Layout;
import dev.fanfleet.oci.storage.internal.plan.Planner;
import dev.fanfleet.oci.storage.internal.plan.Standing;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The difference between what was observed and what is wanted. First run, resume, growth, replacement and shrinking
 * are all this one difference.
 *
 * @param serving the attachment of each node that has one
 * @param withheld what ought to go, but which this call may not remove
 */
public record Changes(
        Layout layout, List<Attachment> serving, List<Attachment> detach, List<Volume> delete, List<String> withheld) {

    /**
     * A lagging listing can hide the clones of a process that died, so that this call makes its own. It may not delete
     * those that the plan did not show. So it moves its nodes onto them and deletes its own, and none is billed idle.
     */
    static Changes between(Survey survey, Ledger ledger) {
        Changes changes = between(survey, ledger, Set.of());
        if (!changes.none() || changes.withheld().isEmpty()) {
            return changes;
        }
        View view = survey.view;
        List<Volume> clones = survey.share.clones(view);
        long idle = clones.stream()
                .filter(clone -> changes.withheld().contains(clone.id()) && !ledger.stuck.containsKey(clone.id()))
                .filter(clone ->
                        sound(view, clone) && view.attachmentsOf(clone.id()).isEmpty())
                .count();
        return between(
                survey,
                ledger,
                clones.stream()
                        .filter(clone -> ledger.made(clone) && ledger.mayRemove(clone))
                        .filter(clone -> view.attachmentsOf(clone.id()).stream()
                                .allMatch(held -> ledger.made(held) && ledger.mayRemove(held)))
                        .limit(idle)
                        .map(Volume::id)
                        .collect(Collectors.toSet()));
    }

    private static Changes between(Survey survey, Ledger ledger, Set<String> vacated) {
        View view = survey.view;
        Set<String> crowding = crowding(survey);
        Map<String, Attachment> serving = new LinkedHashMap<>();
        List<Attachment> detach = new ArrayList<>();
        List<String> withheld = new ArrayList<>();
        Set<String> pinned = new HashSet<>();
        List<Attachment> earlierCallsFirst = survey.share.attachments(view).stream()
                .sorted(Comparator.comparing(ledger::made))
                .toList();
        for (Attachment attachment : earlierCallsFirst) {
            String node = attachment.instanceId();
            boolean named = survey.nodeIds.contains(node);
            boolean failed = ledger.failedNodes().containsKey(node);
            boolean yields = ledger.made(attachment)
                    && ledger.mayRemove(attachment)
                    && (crowding.contains(attachment.id()) || vacated.contains(attachment.volumeId()));
            if (!attachment.live() && !ledger.stuck.containsKey(attachment.id())) {
                detach.add(attachment);
            } else if (attachment.live() && named && !failed && !yields && !serving.containsKey(node)) {
                serving.put(node, attachment);
            } else if (named && failed && !ledger.made(attachment)) {
                pinned.add(attachment.volumeId()); // a node that is down for a while keeps its place
            } else if (ledger.mayRemove(attachment)) {
                detach.add(attachment);
            } else {
                pinned.add(attachment.volumeId());
                withheld.add(attachment.id());
            }
        }

        Set<String> leaving = detach.stream().map(Attachment::id).collect(Collectors.toSet());
        List<Volume> clones = survey.share.clones(view).stream()
                .filter(Volume::live)
                .sorted(Comparator.comparing(ledger::made))
                .toList();
        Layout layout = Planner.plan(
                standing(view, survey.dataset.id(), survey.wanted.attachSource(), Standing.Feed.NOW, serving, leaving),
                clones.stream()
                        .map(clone -> standing(view, clone, serving, leaving))
                        .toList(),
                survey.nodeIds.stream()
                        .filter(node -> !serving.containsKey(node)
                                && !ledger.failedNodes().containsKey(node))
                        .toList(),
                survey.limit());

        List<Volume> delete = new ArrayList<>();
        Set<String> spare = new HashSet<>(layout.spare());
        for (Volume clone : clones) {
            if (spare.contains(clone.id()) && !pinned.contains(clone.id())) {
                if (ledger.mayRemove(clone)) {
                    delete.add(clone);
                } else {
                    withheld.add(clone.id());
                }
            }
        }
        return new Changes(layout, List.copyOf(serving.values()), detach, delete, withheld);
    }

    /** Whether the share is as it should be. */
    public boolean none() {
        return layout.joining() == 0
                && detach.isEmpty()
                && delete.isEmpty()
                && serving.stream().noneMatch(Attachment::changing);
    }

    /** Each volume's readers beyond the limit. Calls that raced for it rank them alike, so only the later ones yield. */
    private static Set<String> crowding(Survey survey) {
        return Stream.concat(Stream.of(survey.dataset), survey.share.clones(survey.view).stream())
                .flatMap(volume -> survey.view.attachmentsOf(volume.id()).stream()
                        .filter(Attachment::live)
                        .sorted(View.OLDEST_FIRST)
                        .skip(survey.limit()))
                .map(Attachment::id)
                .collect(Collectors.toSet());
    }

    private static boolean sound(View view, Volume clone) {
        return clone.state() != Volume.State.FAULTY
                && view.attachmentsOf(clone.id()).stream().allMatch(Attachment::readOnly);
    }

    private static Standing standing(View view, Volume clone, Map<String, Attachment> serving, Set<String> leaving) {
        boolean sound = sound(view, clone);
        Standing.Feed feed = clone.copying() ? Standing.Feed.ONCE_HYDRATED : Standing.Feed.NOW;
        return standing(view, clone.id(), sound, sound ? feed : Standing.Feed.NEVER, serving, leaving);
    }

    private static Standing standing(
            View view,
            String id,
            boolean open,
            Standing.Feed feed,
            Map<String, Attachment> serving,
            Set<String> leaving) {
        List<String> readers = new ArrayList<>();
        Set<String> others = new HashSet<>();
        for (Attachment attachment : view.attachmentsOf(id)) {
            if (attachment.equals(serving.get(attachment.instanceId()))) {
                readers.add(attachment.instanceId());
            } else if (!leaving.contains(attachment.id())) {
                others.add(attachment.instanceId());
            }
        }
        return new Standing(id, readers, others, open, feed, view.copiesOf(id));
    }
}
