package dev.fanfleet.oci.storage.internal.load;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.internal.text.MessageText;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What a volume's free-form tags say of it as a dataset. A stored format: see {@code docs/datasets.md}.
 *
 * <p>A clone may inherit its source's tags, so a seal names the volume that it was put on and counts nowhere else.
 */
public record DatasetTags(State state, Optional<String> name) {
    public static final String STATE_KEY = "fanfleet-dataset";
    public static final String NAME_KEY = "fanfleet-dataset-name";

    public enum State {
        /** No tag of ours, or only an inherited seal: taken as it is. */
        HAND_MADE,
        /** Must not be shared or cloned. */
        LOADING,
        SEALED
    }

    /** Reads a volume's tags. Throws if they are damaged, or were written by a newer release. */
    public static DatasetTags read(String volumeId, Map<String, String> tags) {
        Map<String, String> byKey = ignoringCase(tags);
        String value = byKey.get(STATE_KEY);
        if (value == null) {
            return new DatasetTags(State.HAND_MADE, Optional.empty());
        }
        List<String> fields = List.of(value.split(":", -1));
        Optional<String> name = Optional.ofNullable(byKey.get(NAME_KEY));
        if (fields.equals(List.of("1", "loading"))) {
            return new DatasetTags(State.LOADING, name);
        }
        if (fields.size() == 3 && fields.subList(0, 2).equals(List.of("1", "sealed"))) {
            return fields.get(2).equals(volumeId)
                    ? new DatasetTags(State.SEALED, name)
                    : new DatasetTags(State.HAND_MADE, Optional.empty());
        }
        boolean newer = fields.get(0).matches("[2-9]|[1-9][0-9]+");
        throw new FanfleetException("The tag " + STATE_KEY + " of " + volumeId + " is " + MessageText.quoted(value)
                + (newer
                        ? ", which a newer Fanfleet wrote. This one reads version 1: upgrade it."
                        : ", which Fanfleet did not write. Restore the tag, or remove it to use the volume as it is."));
    }

    /** Why the tags forbid sharing or cloning the volume, if they do. */
    public static Optional<String> obstacle(String volumeId, Map<String, String> tags) {
        try {
            return read(volumeId, tags).state() == State.LOADING
                    ? Optional.of("The dataset " + volumeId + " is not sealed: its load is running, or did not finish."
                            + " Wait for it, or run the same load again.")
                    : Optional.empty();
        } catch (FanfleetException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }

    /** Whether the tags carry this name, whatever their version. */
    public static boolean carryName(Map<String, String> tags, String name) {
        return name.equals(ignoringCase(tags).get(NAME_KEY));
    }

    /** The user's tags, with those of a dataset that is being loaded. */
    public static Map<String, String> loading(String name, Map<String, String> tags) {
        Map<String, String> all = without(tags);
        all.put(STATE_KEY, "1:loading");
        all.put(NAME_KEY, name);
        return all;
    }

    /** The volume's present tags, with the seal. */
    public static Map<String, String> sealed(String volumeId, String name, Map<String, String> tags) {
        Map<String, String> all = loading(name, tags);
        all.put(STATE_KEY, "1:sealed:" + volumeId);
        return all;
    }

    private static Map<String, String> without(Map<String, String> tags) {
        Map<String, String> rest = new HashMap<>(tags);
        rest.keySet().removeIf(key -> key.equalsIgnoreCase(STATE_KEY) || key.equalsIgnoreCase(NAME_KEY));
        return rest;
    }

    private static Map<String, String> ignoringCase(Map<String, String> tags) {
        Map<String, String> byKey = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        byKey.putAll(tags);
        return byKey;
    }
}
