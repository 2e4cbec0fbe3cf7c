package dev.fanfleet.oci.storage;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.Mount;
import dev.fanfleet.core.Renderable;
import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.host.Disk;
import dev.fanfleet.oci.storage.internal.host.MountPoint;
import dev.fanfleet.oci.storage.internal.host.NodeDiskCommands;
import dev.fanfleet.oci.storage.internal.plan.TreePicture;
import dev.fanfleet.oci.storage.internal.plan.VolumeLayout;
import dev.fanfleet.oci.storage.internal.plan.VolumeLimits;
import dev.fanfleet.oci.storage.internal.share.ReleaseOperation;
import dev.fanfleet.oci.storage.internal.share.Renewal;
import dev.fanfleet.oci.storage.internal.share.ShareState;
import dev.fanfleet.oci.storage.internal.share.ShareUse;
import dev.fanfleet.oci.storage.internal.share.execute.NodeDisks;
import dev.fanfleet.oci.storage.internal.share.label.ShareLabel;
import dev.fanfleet.oci.storage.internal.share.observe.WantedShare;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A dataset on its nodes, as it was when it was applied or found. It lives until it is closed or released, whatever
 * becomes of this process. Thread-safe. Its {@link OciStorage} must be open for any call that contacts OCI or a node.
 */
public final class Share implements AutoCloseable, Renderable {
    private final OciStorage oci;
    private volatile ShareState state;
    private final Prices prices;
    private final Timekeeper time;
    private volatile boolean released;

    Share(OciStorage oci, ShareState state, Prices prices) {
        this.oci = oci;
        this.state = state;
        this.prices = prices;
        this.time = oci.services().time();
    }

    /** The share's name. */
    public String name() {
        return state.id().name();
    }

    /** The OCID of the dataset. */
    public String datasetId() {
        return state.id().datasetId();
    }

    /** The OCIDs of the nodes that are attached. */
    public List<String> nodeIds() {
        return state.attachments().stream()
                .map(Attachment::instanceId)
                .distinct()
                .toList();
    }

    /** The OCIDs of the clones. */
    public List<String> cloneIds() {
        return state.clones().stream().map(Volume::id).toList();
    }

    /** The OCID of each node that {@link Multiattach#maxFailedNodes()} left out, with the reason. */
    public Map<String, String> leftOut() {
        return Map.copyOf(state.leftOut());
    }

    /** The age of the oldest attachment or clone. */
    public Duration age() {
        return Duration.ofSeconds(
                Math.max(0, Duration.between(state.created(), time.now()).toSeconds()));
    }

    /** From when a sweep may remove it, if ever. */
    public Optional<Instant> expiry() {
        return state.expiry();
    }

    /** The dollars an hour that releasing saves: the clones, without the dataset. */
    public BigDecimal costPerHour() {
        return prices.perHour(state.clones().stream().map(VolumeLimits::of));
    }

    /**
     * Puts the expiry off until at least this long from now. It is never brought forward.
     *
     * @throws FanfleetException if the share has no clone, whose tag is the only place where an expiry can be changed
     */
    public void renew(Duration fromNow) {
        Require.that(
                fromNow.toSeconds() > 0 && fromNow.toDays() <= 36_500,
                "fromNow",
                fromNow,
                "must be from a second to a century");
        Instant until = time.now().plus(fromNow);
        List<Volume> clones = state.clones().stream()
                .flatMap(clone -> Renewal.extend(oci.services().cloud().volumes(), clone, until).stream())
                .toList();
        if (clones.stream().allMatch(clone -> Renewal.end(clone).isBefore(until))) {
            throw new FanfleetException(
                    "The share " + name() + " cannot be renewed, as it has no AVAILABLE clone to hold"
                            + " the expiry. A share with attachSource(false) has one until it is released.");
        }
        state = state.withClones(clones);
    }

    /**
     * The mount, for a launch. A share that was found asks its nodes for the path, which needs {@code nodeShells}, and
     * lists them by their display names.
     *
     * @throws FanfleetException if the share was not applied with {@code mountAt}, or none of the nodes asked has it mounted
     */
    public Mount mount() {
        return mountPoint().toMount(state.hosts());
    }

    /** A script that logs in and mounts, to be run as root on the node. It holds the CHAP secret, if there is one. */
    public String mountScript(String nodeId) {
        NodeDisks disks = new NodeDisks(oci.services());
        MountPoint point = mountPoint();
        return NodeDiskCommands.mountScript(
                nodeId,
                attachments(nodeId).stream()
                        .map(held -> disks.toLogIn(held, state.volume(held.volumeId()), state.chap()))
                        .toList(),
                point,
                disks.services().deviceWaitLimit());
    }

    /** A script that unmounts and logs out, to be run as root on the node. It exits with 75 if the disk is in use. */
    public String unmountScript(String nodeId) {
        return NodeDiskCommands.unmountScript(
                nodeId, attachments(nodeId).stream().map(Disk::of).toList());
    }

    /** As {@link #verify(String, Duration)}, within a day. */
    public void verify(String nodeId) {
        verify(nodeId, Duration.ofDays(1));
    }

    /** Reads the whole dataset on a node, and throws {@link FanfleetException} unless it matches its manifest. */
    public void verify(String nodeId, Duration timeLimit) {
        Require.positive("timeLimit", timeLimit);
        MountPoint point = mountPoint();
        Instance node = oci.services()
                .cloud()
                .instances()
                .get(attachments(nodeId).get(0).instanceId());
        new NodeDisks(oci.services()).run(node, commands -> commands.verify(point, timeLimit));
    }

    /** As {@link #close()}, with a choice for nodes that cannot be reached. */
    public void release(UnreachableNodes unreachable) {
        if (!released) {
            oci.release(state.id(), services -> ReleaseOperation.run(services, state, unreachable.detaches()));
            released = true;
        }
    }

    /** Calls {@link #close()} on a new thread. Cancelling the future interrupts that, and waits for its end. */
    public CompletableFuture<Void> releaseAsync() {
        return oci.releaseAsync(this::close);
    }

    /**
     * Unmounts, logs out, detaches and deletes the clones. May be called twice, and on an interrupted thread.
     *
     * @throws IncompleteReleaseException if something had to stay, such as a disk that is in use
     */
    @Override
    public void close() {
        release(UnreachableNodes.KEEP);
    }

    @Override
    public String toHtml() {
        Map<String, List<String>> readers = state.attachments().stream()
                .collect(Collectors.groupingBy(
                        Attachment::volumeId, Collectors.mapping(Attachment::instanceId, Collectors.toList())));
        Stream<String> clones = state.clones().stream()
                .filter(clone -> ShareLabel.of(clone).orElseThrow().part() == 1)
                .map(Volume::id);
        List<VolumeLayout.PlannedVolume> volumes = Stream.concat(Stream.of(datasetId()), clones)
                .map(id -> new VolumeLayout.PlannedVolume(
                        id,
                        state.volume(id).map(VolumeLimits::of).orElse(new VolumeLimits(0, 0)),
                        0,
                        0,
                        readers.getOrDefault(id, List.of()),
                        List.of(),
                        0))
                .toList();
        return Html.card(
                "Share " + name(),
                Html.element("p", "", toString())
                        + (released ? "" : TreePicture.html(new VolumeLayout(volumes, List.of()))));
    }

    /** The name, nodes, clones, age and cost, on one line. */
    @Override
    public String toString() {
        String title = name() + " of " + state.datasetName() + ": ";
        return released
                ? title + "released"
                : title + MessageText.count(nodeIds().size(), "node")
                        + state.mountPoint().map(point -> " at " + point.path()).orElse("")
                        + (leftOut().isEmpty() ? "" : " (" + leftOut().size() + " left out)") + ", "
                        + MessageText.count(cloneIds().size(), "clone") + ", " + MessageText.duration(age()) + " old, "
                        + Prices.dollars(costPerHour()) + " an hour for the clones"
                        + expiry().map(end -> ", expiry " + end).orElse("");
    }

    ShareState state() {
        return state;
    }

    private MountPoint mountPoint() {
        return state.mountPoint().orElseGet(this::findMountPoint);
    }

    private MountPoint findMountPoint() {
        String unknown = "The share " + name() + " knows no mount path";
        if (!state.attachments().stream()
                .allMatch(held -> ShareLabel.of(held).orElseThrow().mounted())) {
            throw new FanfleetException(unknown + ". Apply its description with mountAt.");
        }
        List<String> problems = new ArrayList<>();
        String path = ShareUse.mountPath(oci.services(), state, problems::add)
                .orElseThrow(() -> new FanfleetException(unknown + ", and no node that was asked has it mounted. "
                        + (problems.isEmpty() ? "" : problems.get(0) + " ") + "Apply its description again."));
        Volume dataset = state.volume(datasetId())
                .orElseGet(() -> oci.services().cloud().volumes().get(datasetId()));
        return WantedShare.mountPoint(path, dataset, dataset.name());
    }

    private List<Attachment> attachments(String nodeId) {
        List<Attachment> held = state.attachments().stream()
                .filter(any -> any.instanceId().equals(nodeId))
                .toList();
        Require.that(!held.isEmpty(), "nodeId", nodeId, "must be a node of the share " + name());
        return held;
    }
}
