package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.NewAttachment;
import dev.fanfleet.oci.storage.internal.cloud.NewVolume;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** What one call to apply has tried and met, which decides what it may undo. For one thread. */
final class Ledger {
    private final Predicate<String> approved;
    private final Set<List<String>> tried = new HashSet<>();
    private final Map<String, FanfleetException> failedNodes = new LinkedHashMap<>();
    /** What could not be removed, with the reason; it is not tried again. */
    final Map<String, String> stuck = new LinkedHashMap<>();

    /** {@code approved} tells the ids that the plan showed as being removed. */
    Ledger(Predicate<String> approved, Map<String, String> unfit) {
        this.approved = approved;
        unfit.forEach((id, reason) -> failedNodes.put(id, new FanfleetException(reason)));
    }

    /** Noted before the request goes, since it may take effect though no reply comes. */
    void trying(NewAttachment attachment) {
        tried.add(List.of(attachment.volumeId(), attachment.instanceId()));
    }

    void trying(NewVolume clone) {
        tried.add(List.of(String.valueOf(clone.sourceVolumeId()), clone.name()));
    }

    boolean made(Attachment attachment) {
        return tried.contains(List.of(attachment.volumeId(), attachment.instanceId()));
    }

    boolean made(Volume clone) {
        return tried.contains(List.of(String.valueOf(clone.sourceVolumeId()), clone.name()));
    }

    boolean triedAnything() {
        return !tried.isEmpty();
    }

    boolean mayRemove(Attachment attachment) {
        return (made(attachment) || approved.test(attachment.id())) && !stuck.containsKey(attachment.id());
    }

    boolean mayRemove(Volume clone) {
        return (made(clone) || approved.test(clone.id())) && !stuck.containsKey(clone.id());
    }

    void fail(String nodeId, RuntimeException cause) {
        failedNodes.putIfAbsent(
                nodeId,
                cause instanceof FanfleetException known
                        ? known
                        : new FanfleetException(nodeId + " failed: " + cause, cause));
    }

    Map<String, FanfleetException> failedNodes() {
        return failedNodes;
    }

    Map<String, String> reasons() {
        Map<String, String> reasons = new LinkedHashMap<>();
        failedNodes.forEach((id, cause) -> reasons.put(id, String.valueOf(cause.getMessage())));
        return reasons;
    }
}
