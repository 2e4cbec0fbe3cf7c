package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.host.Disk;
import dev.fanfleet.oci.storage.internal.share.execute.NodeDisks;
import dev.fanfleet.oci.storage.internal.share.observe.InstanceCache;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import dev.fanfleet.oci.storage.internal.work.WorkerPool;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds out whether anyone is using a share, and where it is mounted. Changes nothing. */
public final class ShareUse {
    private static final int MOST_ASKED_FOR_PATH = 8;

    private ShareUse() {}

    /** Why the share counts as in use: it is still being applied, or a node uses its disk or cannot be asked. */
    public static Optional<String> find(StorageServices services, ShareState share) {
        Stream<String> copying = share.clones().stream()
                .filter(Volume::copying)
                .map(clone -> "Its clone " + clone.id() + " is still being copied.");
        Stream<String> attaching = share.attachments().stream()
                .filter(Attachment::changing)
                .map(held -> "Its node " + held.instanceId() + " is still being attached.");
        return Stream.concat(copying, attaching).findFirst().or(() -> askNodes(services, share));
    }

    /** The path at which the first node that answers, and has the share mounted, has it. */
    public static Optional<String> mountPath(StorageServices services, ShareState share, Consumer<String> problems) {
        NodeDisks disks = new NodeDisks(services);
        return share.nodes().stream()
                .filter(Instance::running)
                .limit(MOST_ASKED_FOR_PATH)
                .flatMap(node -> {
                    Attachment held = share.attachments().stream()
                            .filter(any -> any.instanceId().equals(node.id()))
                            .findFirst()
                            .orElseThrow();
                    try {
                        return disks.on(node, commands -> commands.mountPath(Disk.of(held))).stream();
                    } catch (NodeDisks.UnreachedException e) {
                        problems.accept(String.valueOf(e.getMessage()));
                        return Stream.empty();
                    }
                })
                .findFirst();
    }

    private static Optional<String> askNodes(StorageServices services, ShareState share) {
        Map<String, Instance> nodes = share.nodes().stream().collect(Collectors.toMap(Instance::id, node -> node));
        NodeDisks disks = new NodeDisks(services);
        List<String> reasons = new ArrayList<>();
        try (WorkerPool workers = new WorkerPool(services)) {
            Consumer<String> found = reason -> {
                reasons.add(reason);
                workers.dropWaiting();
            };
            for (Attachment attachment : share.attachments()) {
                Instance node = nodes.get(attachment.instanceId());
                if (node == null) {
                    found.accept(InstanceCache.notFound(attachment.instanceId()));
                } else if (!node.down()) {
                    workers.submit(
                            WorkerPool.Kind.NODE_COMMAND,
                            () -> disks.on(node, commands -> commands.inUse(Disk.of(attachment))),
                            use -> use.ifPresent(found),
                            e -> found.accept("It may be in use: " + e.getMessage()));
                }
            }
            workers.awaitAll();
        }
        return reasons.stream().findFirst();
    }
}
