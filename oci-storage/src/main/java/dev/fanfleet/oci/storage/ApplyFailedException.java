package dev.fanfleet.oci.storage;

import dev.fanfleet.core.FanfleetException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Applying failed, and what that call had made was undone. The first cause is the cause; the rest are suppressed. */
public final class ApplyFailedException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    private final TreeMap<String, String> failedNodes;
    private final TreeMap<String, String> leftovers;

    /** Creates an error that lists its causes, of which there is at least one, under a title. */
    public ApplyFailedException(
            String title,
            List<? extends Throwable> causes,
            Map<String, String> failedNodes,
            Map<String, String> leftovers) {
        super(
                title + ":"
                        + causes.stream()
                                .map(cause -> "\n- " + cause.getMessage())
                                .collect(Collectors.joining()) + "\n"
                        + (leftovers.isEmpty()
                                ? "Nothing that this call made is left."
                                : IncompleteReleaseException.list(leftovers).strip()),
                causes.get(0));
        causes.stream().skip(1).forEach(this::addSuppressed);
        this.failedNodes = new TreeMap<>(failedNodes);
        this.leftovers = new TreeMap<>(leftovers);
    }

    /** The OCID of each node that failed, with the reason. */
    public Map<String, String> failedNodes() {
        return Collections.unmodifiableMap(failedNodes);
    }

    /** The OCID of each attachment and clone that could not be removed, with the reason. */
    public Map<String, String> leftovers() {
        return Collections.unmodifiableMap(leftovers);
    }
}
