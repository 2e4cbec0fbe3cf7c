package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.ObstaclesException;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.load.DatasetTags;
import dev.fanfleet.oci.storage.internal.plan.Performance;
import dev.fanfleet.oci.storage.internal.work.Context;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** One look at everything that a share involves, and the obstacles that it finds. Changes nothing. */
final class Survey {
    private static final int MOST_TAGS = 10;

    final Multiattach wanted;
    final ShareId share;
    final Label label;
    final Volume dataset;
    final Performance performance;
    final Wiring wiring;
    final Fleet fleet;
    final View view;
    final Set<String> nodeIds = new LinkedHashSet<>();
    /** The nodes that cannot be served, with the reason. */
    final Map<String, String> unfit = new LinkedHashMap<>();

    private final List<String> obstacles = new ArrayList<>();
    private int limit = Performance.DEFAULT_READERS;

    Survey(Context context, Multiattach wanted, NodeSource nodes) {
        this.wanted = wanted;
        this.share = new ShareId(wanted.dataset().id(), wanted.name());
        this.label = new Label(wanted.name(), wanted.mountAt().isPresent(), wanted.expireAfter());
        this.dataset = context.cloud().volumes().get(share.datasetId());
        this.performance = new Performance(dataset.sizeGb(), dataset.vpusPerGb());
        this.wiring = new Wiring(wanted, performance.ultraHigh());
        this.fleet = new Fleet(context.cloud());
        this.view = new View(context, List.of(dataset.compartmentId(), cloneCompartment()));

        nodeIds.addAll(nodes.resolve(fleet, context.cloud(), obstacles::add));
        List<Instance> instances = fleet.find(List.copyOf(nodeIds));
        instances.forEach(view::cover);
        view.note(dataset);
        view.look();

        checkDataset();
        checkOptions(context, instances);
        nodeIds.forEach(this::checkNode);
    }

    int limit() {
        return limit;
    }

    String cloneCompartment() {
        return wanted.cloneCompartment().orElse(dataset.compartmentId());
    }

    /** The dataset's own tags and those asked for, without the tags that make a volume a dataset. */
    Map<String, String> cloneTags() {
        Map<String, String> tags = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        tags.putAll(dataset.tags());
        tags.keySet().removeIf(key -> key.toLowerCase(Locale.ROOT).startsWith(Label.TAG_PREFIX));
        tags.putAll(wanted.cloneTags());
        return tags;
    }

    /** Throws one error for everything that stands in the way of these changes. */
    void requireClear(Changes changes, boolean checkShrink) {
        List<String> all = new ArrayList<>(obstacles);
        if (unfit.size() > wanted.maxFailedNodes() || unfit.size() == nodeIds.size()) {
            all.addAll(unfit.values());
        }
        int room = MOST_TAGS - label.tags("", "").size();
        if (changes.layout().newClones() > 0 && cloneTags().size() > room) {
            all.add("A clone has room for " + room + " free-form tags besides the share's own, but the dataset's and"
                    + " cloneTags come to " + cloneTags().size() + ". Remove some.");
        }
        if (checkShrink && !wanted.allowShrink()) {
            List<String> dropped = changes.detach().stream()
                    .filter(attachment -> attachment.live() && !nodeIds.contains(attachment.instanceId()))
                    .map(Attachment::instanceId)
                    .distinct()
                    .toList();
            fleet.find(dropped);
            dropped.stream()
                    .filter(id -> fleet.find(id).filter(Instance::down).isEmpty())
                    .forEach(id -> all.add(fleet.describe(id) + " reads this share and is no longer among its nodes."
                            + " Name it again, or drop it with allowShrink(true)."));
        }
        if (!all.isEmpty()) {
            throw new ObstaclesException("Cannot share " + dataset.name() + " as " + share.name(), all);
        }
    }

    /** Why nobody can read the volume beside this attachment, if that is so. */
    static Optional<String> blocking(Attachment attachment) {
        return attachment.readOnly()
                ? Optional.empty()
                : Optional.of("Instance " + attachment.instanceId() + " holds volume " + attachment.volumeId()
                        + " read/write through attachment " + attachment.id() + ". Unmount and detach it first.");
    }

    private void checkDataset() {
        if (!dataset.available()) {
            obstacles.add("The dataset " + dataset.id() + " is " + dataset.state() + ", and must be AVAILABLE.");
        }
        DatasetTags.obstacle(dataset.id(), dataset.tags()).ifPresent(obstacles::add);
        Label.of(dataset)
                .ifPresent(clone -> obstacles.add(dataset.id() + " is a clone that goes when the share "
                        + clone.label().share() + " is released. Share its dataset, " + clone.datasetId() + "."));
        Label.newer(Label.text(dataset))
                .ifPresent(share -> obstacles.add(Label.upgradeAdvice(dataset.id(), Label.text(dataset))));
        view.attachmentsOf(dataset.id()).forEach(held -> blocking(held).ifPresent(obstacles::add));
    }

    private void checkOptions(Context context, List<Instance> instances) {
        try {
            limit = performance.readers(wanted.readersPerVolume(), wanted.minThroughputPerNode());
        } catch (InvalidValueException e) {
            obstacles.add(e.getMessage() + ".");
        }
        if (wanted.mountAt().isPresent()
                && !wanted.mountByHand()
                && context.shells().isEmpty()) {
            obstacles.add("mountAt needs a way to reach the nodes. Give OciStorage nodeShells, or set mountByHand(true)"
                    + " and run the share's scripts yourself.");
        }
        if ((wanted.chap() || wanted.agentLogin())
                && !instances.isEmpty()
                && instances.stream().noneMatch(wiring::iscsi)) {
            obstacles.add((wanted.chap() ? "chap" : "agentLogin") + " applies to iSCSI, and every node would be"
                    + " paravirtualized. Leave it out, or set iscsiOnVms(true).");
        }
    }

    private void checkNode(String id) {
        Instance node = fleet.find(id).orElse(null);
        if (node == null) {
            unfit.put(id, Fleet.notFound(id));
            return;
        }
        List<String> found = new ArrayList<>();
        if (!node.running()) {
            found.add("is " + node.state() + ", and must be RUNNING.");
        }
        if (!node.availabilityDomain().equalsIgnoreCase(dataset.availabilityDomain())) {
            found.add("is in " + node.availabilityDomain() + ", and the dataset in " + dataset.availabilityDomain()
                    + ". A volume is attached only within its availability domain.");
        }
        Map<Boolean, List<Attachment>> ours =
                view.attachmentsOf(id).stream().collect(Collectors.partitioningBy(held -> share.owns(held, view)));
        List<Attachment> own = ours.getOrDefault(true, List.of());
        if (own.stream().noneMatch(Attachment::live)) {
            found.addAll(wiring.obstacles(node, ours.getOrDefault(false, List.of())));
        }
        own.stream()
                .filter(Attachment::live)
                .forEach(held -> wiring.obstacle(node, held).ifPresent(found::add));
        own.stream()
                .filter(Attachment::live)
                .flatMap(held -> view.volume(held.volumeId()).stream())
                .filter(volume -> volume.state() == Volume.State.FAULTY)
                .forEach(volume -> found.add("reads the FAULTY volume " + volume.id()
                        + ". Drop the node from the share, then add it again."));
        if (!found.isEmpty()) {
            unfit.put(id, node + " " + String.join(" It also ", found));
        }
    }
}
