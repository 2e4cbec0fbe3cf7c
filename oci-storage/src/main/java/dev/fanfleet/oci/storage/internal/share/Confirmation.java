package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Notices when someone else detaches what one call to apply counts on. For one thread. */
final class Confirmation {
    /** A share with more attachments is confirmed by a listing, and by reading this many of them. */
    private static final int MOST_READS = 32;

    private final Coordinator coordinator;
    private final Ledger ledger;
    private final Map<String, Attachment> expected = new LinkedHashMap<>();

    Confirmation(Coordinator coordinator, Ledger ledger) {
        this.coordinator = coordinator;
        this.ledger = ledger;
    }

    void expect(Attachment attachment) {
        expected.put(attachment.id(), attachment);
    }

    /** For an attachment that this call removes itself. */
    void forget(Attachment attachment) {
        expected.remove(attachment.id());
    }

    /** Checks against what has been listed so far, and sends no request unless something is missing. */
    void checkListed() {
        expected.values().stream()
                .filter(held -> coordinator
                        .view
                        .attachment(held.id())
                        .filter(Attachment::live)
                        .isEmpty())
                .toList()
                .forEach(this::lost);
    }

    /** Lists again, and reads attachments by id, since a listing may not show a detach yet. */
    void checkNow(List<Attachment> attachments) {
        coordinator.view.look();
        checkListed();
        List<Attachment> gone = new ArrayList<>();
        List<RuntimeException> errors = new ArrayList<>();
        for (Attachment held : sample(attachments)) {
            coordinator.workers.submit(
                    false,
                    () -> coordinator.context.cloud().attachments().current(held),
                    now -> {
                        if (now.filter(Attachment::live).isEmpty()) {
                            gone.add(held);
                        }
                    },
                    errors::add);
        }
        coordinator.workers.awaitAll();
        gone.forEach(this::lost);
        if (!errors.isEmpty()) {
            throw errors.get(0);
        }
    }

    /** Fails the node if it has stopped, as that explains the detach. Otherwise throws. */
    void lost(Attachment attachment) {
        forget(attachment);
        Optional<Instance> node = coordinator.context.cloud().instances().find(attachment.instanceId());
        if (node.filter(Instance::running).isPresent()) {
            throw new SecondWriterException("Attachment " + attachment.id() + " of " + node.get() + " was detached");
        }
        ledger.fail(
                attachment.instanceId(),
                new FanfleetException(node.map(now -> now + " is " + now.state() + ", and must be RUNNING.")
                        .orElse(Fleet.notFound(attachment.instanceId()))));
    }

    /** A release starts with the oldest attachments. So the oldest of each volume are taken first, and read last. */
    private static List<Attachment> sample(List<Attachment> attachments) {
        List<Attachment> oldestFirst =
                attachments.stream().sorted(View.OLDEST_FIRST).toList();
        Map<String, Integer> counts = new HashMap<>();
        Map<String, Integer> ranks = new HashMap<>();
        oldestFirst.forEach(held -> ranks.put(held.id(), counts.merge(held.volumeId(), 1, Integer::sum)));
        return oldestFirst.stream()
                .sorted(Comparator.comparing(held -> ranks.getOrDefault(held.id(), 0)))
                .limit(MOST_READS)
                .sorted(View.OLDEST_FIRST.reversed())
                .toList();
    }
}
