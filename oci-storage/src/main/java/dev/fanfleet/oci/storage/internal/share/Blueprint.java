package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.work.Context;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What applying a description would do, as of one look.
 *
 * @param dropped the name and id of the node behind each attachment that goes
 * @param iscsiNodes how many of the nodes are attached by iSCSI
 * @param leftOut the nodes that cannot be served, with the reason
 */
public record Blueprint(
        Volume dataset,
        Changes changes,
        List<String> dropped,
        int iscsiNodes,
        Map<String, String> leftOut,
        List<String> notes) {
    public static Blueprint draw(Context context, Multiattach wanted, NodeSource nodes) {
        Survey survey = new Survey(context, wanted, nodes);
        Changes changes = Changes.between(survey, new Ledger(id -> true, survey.unfit));
        survey.requireClear(changes, true);
        return of(survey, changes);
    }

    static Blueprint of(Survey survey, Changes changes) {
        long iscsi = changes.serving().stream()
                        .filter(attachment -> attachment.iscsi() != null)
                        .count()
                + changes.layout().parts().stream()
                        .flatMap(part -> survey.fleet.find(part.joining()).stream())
                        .filter(survey.wiring::iscsi)
                        .count();
        List<String> dropped =
                changes.detach().stream().map(Attachment::instanceId).toList();
        survey.fleet.find(dropped);
        return new Blueprint(
                survey.dataset,
                changes,
                dropped.stream().map(survey.fleet::describe).toList(),
                (int) iscsi,
                survey.unfit,
                notes(survey, changes));
    }

    /** The ids of what applying may remove. */
    public Set<String> removals() {
        return Stream.concat(
                        changes.detach().stream().map(Attachment::id),
                        changes.delete().stream().map(Volume::id))
                .collect(Collectors.toSet());
    }

    /** Where the description differs from attachments that exist, which cannot be changed in place. */
    private static List<String> notes(Survey survey, Changes changes) {
        Multiattach wanted = survey.wanted;
        List<String> notes = new ArrayList<>();
        BiConsumer<String, Predicate<Attachment>> compare = (option, differs) -> {
            long count = changes.serving().stream().filter(differs).count();
            if (count > 0) {
                notes.add(option + " differs on " + MessageText.count(count, "attached node")
                        + ". Working nodes are left as they are; release the share to change it.");
            }
        };
        compare.accept(
                "expireAfter",
                held -> !Label.of(held).flatMap(Label::expireAfter).equals(wanted.expireAfter()));
        compare.accept(
                "device",
                held -> wanted.device()
                        .filter(path -> !path.equals(held.device()))
                        .isPresent());
        compare.accept("iscsiOnVms", held -> wanted.iscsiOnVms() && held.iscsi() == null);
        compare.accept(
                "chap",
                held -> wanted.chap() && held.iscsi() != null && held.iscsi().chapUser() == null);
        compare.accept(
                "agentLogin",
                held -> wanted.agentLogin()
                        && held.iscsi() != null
                        && !held.iscsi().agentLogin());
        compare.accept(
                "attachSource",
                held -> !wanted.attachSource() && held.volumeId().equals(survey.dataset.id()));
        if (changes.layout().heaviestLoad() > survey.limit()) {
            notes.add("A volume has " + changes.layout().heaviestLoad() + " readers, more than the limit of "
                    + survey.limit() + ". Working nodes are left as they are.");
        }
        return List.copyOf(notes);
    }
}
