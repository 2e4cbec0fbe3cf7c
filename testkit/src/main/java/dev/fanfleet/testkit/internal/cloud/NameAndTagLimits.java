package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.internal.wire.JsonObject;
import dev.fanfleet.testkit.internal.wire.ServiceError;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The limits on display names and free-form tags. */
final class NameAndTagLimits {
    private static final int NAME_LENGTH = 255;
    private static final int TAGS = 10;
    private static final int TAG_BYTES = 5 * 1024;
    private static final int VALUE_LENGTH = 256;
    private static final Pattern KEY = Pattern.compile("[!-~&&[^.]]{1,100}");

    private NameAndTagLimits() {}

    static Optional<String> displayName(JsonObject body) {
        Optional<String> name = body.text("displayName");
        if (name.filter(given -> given.isEmpty() || given.length() > NAME_LENGTH)
                .isPresent()) {
            throw ServiceError.invalid("displayName must have from 1 to 255 characters");
        }
        return name;
    }

    static Optional<Map<String, String>> tags(JsonObject body) {
        return body.texts("freeformTags").map(NameAndTagLimits::checked);
    }

    /** For a backup or a restored volume, which takes the tags of its source. */
    static Map<String, String> tagsOnTopOf(Map<String, String> inherited, JsonObject body) {
        Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        all.putAll(inherited);
        tags(body).ifPresent(all::putAll);
        return checked(all);
    }

    static Map<String, String> checked(Map<String, String> tags) {
        if (tags.size() > TAGS) {
            throw ServiceError.invalid("A resource can have at most 10 free-form tags, not " + tags.size());
        }
        Set<String> keys = new HashSet<>();
        int bytes = 0;
        for (Map.Entry<String, String> tag : tags.entrySet()) {
            String key = tag.getKey();
            if (!KEY.matcher(key).matches()) {
                throw ServiceError.invalid(
                        "Tag key '" + key + "' must be 1 to 100 ASCII characters, with no period or space");
            }
            if (!keys.add(key.toLowerCase(Locale.ROOT))) {
                throw ServiceError.invalid("Tag key '" + key + "' appears twice; keys are not case-sensitive");
            }
            if (tag.getValue().codePoints().count() > VALUE_LENGTH) {
                throw ServiceError.invalid("The value of tag '" + key + "' is longer than 256 characters");
            }
            bytes += (key + tag.getValue()).getBytes(StandardCharsets.UTF_8).length;
        }
        if (bytes > TAG_BYTES) {
            throw ServiceError.invalid("A resource can have at most 5 KB of tag data");
        }
        return tags;
    }
}
