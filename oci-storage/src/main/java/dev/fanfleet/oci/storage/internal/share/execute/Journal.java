package dev.fanfleet.oci.storage.internal.share.execute;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.share.diff.History;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Records what one call has requested and what has failed. Not thread-safe. */
public final class Journal {
    private final Predicate<String> approved;
    private final Set<History.Creation> requested = new HashSet<>();
    private final Set<String> mounted = new HashSet<>();
    private final Map<String, FanfleetException> failedNodes = new LinkedHashMap<>();
    private final Map<String, String> leftovers = new LinkedHashMap<>();
    private final Map<String, RuntimeException> removalErrors = new HashMap<>();
    private final List<RuntimeException> lateErrors = new ArrayList<>();

    /** {@code approved} says whether the call may remove the attachment or clone with an id, though it did not make it. */
    public Journal(Predicate<String> approved) {
        this.approved = approved;
    }

    /** An immutable copy, for the diff. */
    public History history() {
        return new History(
                approved,
                Set.copyOf(requested),
                Set.copyOf(mounted),
                Set.copyOf(failedNodes.keySet()),
                Set.copyOf(leftovers.keySet()));
    }

    /** Called before the request is sent, since it may take effect though no reply comes. */
    void requesting(String volumeId, String target) {
        requested.add(new History.Creation(volumeId, target));
    }

    void mounted(Attachment attachment) {
        mounted.add(attachment.id());
    }

    public void failNode(String id, String reason) {
        failNode(id, new FanfleetException(reason));
    }

    void failNode(String id, RuntimeException cause) {
        failedNodes.putIfAbsent(
                id,
                cause instanceof FanfleetException known
                        ? known
                        : new FanfleetException(id + " failed: " + cause, cause));
    }

    public List<FanfleetException> nodeErrors() {
        return List.copyOf(failedNodes.values());
    }

    /** The node that failed first, by its id, with its error. */
    public Optional<Map.Entry<String, FanfleetException>> firstFailedNode() {
        return failedNodes.entrySet().stream().findFirst();
    }

    /** The id of each failed node, with the reason. */
    public Map<String, String> failedNodes() {
        Map<String, String> reasons = new LinkedHashMap<>();
        failedNodes.forEach((id, cause) -> reasons.put(id, String.valueOf(cause.getMessage())));
        return reasons;
    }

    void failRemoval(String id, RuntimeException cause) {
        leftovers.put(id, cause instanceof FanfleetException ? String.valueOf(cause.getMessage()) : cause.toString());
        removalErrors.put(id, cause);
    }

    /** Why this attachment or clone could not be removed, if that is so. */
    public Optional<RuntimeException> removalError(String id) {
        return Optional.ofNullable(removalErrors.get(id));
    }

    /** The id of each attachment and clone that could not be removed, with the reason. */
    public Map<String, String> leftovers() {
        return Collections.unmodifiableMap(leftovers);
    }

    void addLateError(RuntimeException error) {
        lateErrors.add(error);
    }

    /** The errors of clone requests that were under way when the call failed. */
    public List<RuntimeException> lateErrors() {
        return List.copyOf(lateErrors);
    }
}
