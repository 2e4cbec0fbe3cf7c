package dev.fanfleet.oci.storage.internal.share.execute;

import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.share.observe.InstanceCache;
import dev.fanfleet.oci.storage.internal.share.observe.ShareObserver;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** The attachments that a call counts on. Notices when someone else detaches one. */
public final class ExpectedAttachments {
    private final ShareObserver observer;
    private final Journal journal;
    private final Map<String, Attachment> expected = new LinkedHashMap<>();

    ExpectedAttachments(ShareObserver observer, Journal journal) {
        this.observer = observer;
        this.journal = journal;
    }

    public void add(Attachment attachment) {
        expected.put(attachment.id(), attachment);
    }

    void remove(Attachment attachment) {
        expected.remove(attachment.id());
    }

    void clear() {
        expected.clear();
    }

    /** Compares them with the latest listing. */
    public void check() {
        expected.values().stream()
                .filter(held -> observer.cache()
                        .attachment(held.id())
                        .filter(Attachment::live)
                        .isEmpty())
                .toList()
                .forEach(this::lost);
    }

    /** If the attachment's node is no longer running, that node fails. Otherwise the whole call does. */
    void lost(Attachment attachment) {
        String nodeId = attachment.instanceId();
        Optional<Instance> node = observer.services().cloud().instances().find(nodeId);
        if (node.filter(Instance::running).isPresent()) {
            throw new SecondWriterException("Attachment " + attachment.id() + " of " + node.get() + " was detached");
        }
        remove(attachment);
        journal.failNode(
                nodeId,
                node.map(now -> now + " is " + now.state() + ", and must be RUNNING.")
                        .orElse(InstanceCache.notFound(nodeId)));
    }
}
