package dev.fanfleet.oci.storage;

import dev.fanfleet.core.FanfleetException;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Part of a share could not be removed, and may still be billed. The rest is gone; releasing again is safe. */
public final class IncompleteReleaseException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    private final TreeMap<String, String> leftovers;

    /** Creates an error that lists the leftovers under a title. */
    public IncompleteReleaseException(String title, Map<String, String> leftovers, @Nullable Throwable cause) {
        super(title + "." + list(leftovers), cause);
        this.leftovers = new TreeMap<>(leftovers);
    }

    static String list(Map<String, String> leftovers) {
        return leftovers.entrySet().stream()
                .map(left -> "\n- " + left.getKey() + ": " + left.getValue())
                .collect(Collectors.joining("", " Left behind, until it is released again:", ""));
    }

    /** The OCID of each attachment and clone that is left, with the reason. */
    public Map<String, String> leftovers() {
        return Collections.unmodifiableMap(leftovers);
    }
}
