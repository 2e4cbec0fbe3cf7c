package dev.fanfleet.oci.storage.internal.load;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.text.Invisible;
import java.util.Map;
import java.util.TreeMap;

/** The keys to an S3-compatible store, by the names of rclone's variables. No message shows them. */
public record BucketKeys(Map<String, String> variables) {
    public static final BucketKeys NONE = new BucketKeys(Map.of());

    /** This with one more. Spaces and line breaks at the ends, as a key read from a file has, are dropped. */
    public BucketKeys with(String field, String variable, String value) {
        String key = Invisible.strip(value);
        if (!key.matches("[ -~]{1,8192}")) {
            throw new InvalidValueException(field + " must be one line of 1 to 8,192 ASCII characters");
        }
        Map<String, String> all = new TreeMap<>(variables);
        all.put(variable, key);
        return new BucketKeys(all);
    }

    @Override
    public String toString() {
        return "***";
    }
}
