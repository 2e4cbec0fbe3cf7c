package dev.fanfleet.oci.storage.internal.load;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a volume's free-form tags say of it as a dataset. A stored format: see {@code docs/datasets.md}.
 *
 * <p>A clone may inherit its source's tags, so a seal names the volume that it was put on and counts nowhere else.
 *
 * @param part present in version 2, which a copy and a dataset on several volumes have
 */
public record DatasetTags(State state, Optional<String> name, Optional<Part> part) {
    public static final String STATE_KEY = "fanfleet-dataset";
    public static final String NAME_KEY = "fanfleet-dataset-name";

    /** The first part's own id is the dataset's, so its last field is free to name the original of a copy. */
    private static final Pattern VERSION_2 = Pattern.compile("2:(?:loading|sealed:(?<sealed>[^:]+)):"
            + "(?<number>[1-9][0-9]?)/(?<count>[1-9][0-9]?):(?<dataset>[^:]*)");

    /** One of the {@code count} volumes of a dataset, numbered from 1. */
    public record Part(int number, int count, String datasetId) {
        @Override
        public String toString() {
            return "part " + number + " of " + count;
        }
    }

    public enum State {
        /** No tag of ours, or only an inherited seal: taken as it is. */
        HAND_MADE,
        /** Must not be shared or cloned. */
        LOADING,
        SEALED,
        /** A part's seal that was inherited. Such a volume is of no use alone. */
        COPY_OF_PART
    }

    public static DatasetTags of(Volume volume) {
        return read(volume.id(), volume.tags());
    }

    /** Which part of a dataset the volume is, if any. Does not throw. */
    public static Optional<Part> partOf(Volume volume) {
        return readVersion2(volume.id(), ignoringCase(volume.tags())).flatMap(DatasetTags::part);
    }

    /** For the first volume of a copy, the dataset that was first loaded. Does not throw. */
    public static Optional<String> originalOf(Volume volume) {
        Matcher fields = VERSION_2.matcher(ignoringCase(volume.tags()).getOrDefault(STATE_KEY, ""));
        return partOf(volume)
                .filter(part -> part.number() == 1 && fields.matches())
                .map(part -> fields.group("dataset"))
                .filter(id -> !id.isEmpty() && !id.equals(volume.id()));
    }

    /** The id in the marker and the headers of the dataset with this first volume. */
    public static String writtenId(Volume volume) {
        return originalOf(volume).orElse(volume.id());
    }

    /** Reads a volume's tags. Throws if they are damaged, or were written by a newer release. */
    public static DatasetTags read(String volumeId, Map<String, String> tags) {
        Map<String, String> byKey = ignoringCase(tags);
        String value = byKey.get(STATE_KEY);
        if (value == null) {
            return new DatasetTags(State.HAND_MADE, Optional.empty(), Optional.empty());
        }
        List<String> fields = List.of(value.split(":", -1));
        Optional<String> name = Optional.ofNullable(byKey.get(NAME_KEY));
        if (fields.equals(List.of("1", "loading"))) {
            return new DatasetTags(State.LOADING, name, Optional.empty());
        }
        if (fields.size() == 3 && fields.subList(0, 2).equals(List.of("1", "sealed"))) {
            return fields.get(2).equals(volumeId)
                    ? new DatasetTags(State.SEALED, name, Optional.empty())
                    : new DatasetTags(State.HAND_MADE, Optional.empty(), Optional.empty());
        }
        boolean newer = fields.get(0).matches("[3-9]|[1-9][0-9]+");
        return readVersion2(volumeId, byKey)
                .orElseThrow(
                        () -> new FanfleetException(
                                "The tag " + STATE_KEY + " of " + volumeId + " is " + MessageText.quoted(value)
                                        + (newer
                                                ? ", which a newer Fanfleet wrote. This one reads versions 1 and 2: upgrade it."
                                                : ", which Fanfleet did not write. Restore the tag, or remove it to use the volume as it is.")));
    }

    private static Optional<DatasetTags> readVersion2(String volumeId, Map<String, String> byKey) {
        Matcher fields = VERSION_2.matcher(byKey.getOrDefault(STATE_KEY, ""));
        if (!fields.matches()) {
            return Optional.empty();
        }
        String sealed = fields.group("sealed");
        if (sealed != null && !sealed.equals(volumeId)) {
            State state = fields.group("count").equals("1") ? State.HAND_MADE : State.COPY_OF_PART;
            return Optional.of(new DatasetTags(state, Optional.empty(), Optional.empty()));
        }
        int number = Integer.parseInt(fields.group("number"));
        Part part = new Part(
                number, Integer.parseInt(fields.group("count")), number == 1 ? volumeId : fields.group("dataset"));
        return Optional.of(new DatasetTags(
                sealed == null ? State.LOADING : State.SEALED,
                Optional.ofNullable(byKey.get(NAME_KEY)),
                Optional.of(part)));
    }

    /** Why the tags forbid sharing or cloning the volume, if they do. */
    public static Optional<String> obstacle(String volumeId, Map<String, String> tags) {
        try {
            return switch (read(volumeId, tags).state()) {
                case LOADING ->
                    Optional.of("The dataset " + volumeId + " is not sealed: its load is running, or did not finish."
                            + " Wait for it, or run the same load or copy again.");
                case COPY_OF_PART ->
                    Optional.of(volumeId + " is a copy of one part of a dataset, and holds no file system alone."
                            + " Use the dataset that it was copied from.");
                case HAND_MADE, SEALED -> Optional.empty();
            };
        } catch (FanfleetException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }

    /** Whether the tags carry this name, whatever their version. */
    public static boolean carryName(Map<String, String> tags, String name) {
        return name.equals(ignoringCase(tags).get(NAME_KEY));
    }

    /** The user's tags, with those of a dataset that is being loaded. The first part of a copy names its original. */
    public static Map<String, String> loading(String name, Part part, Map<String, String> tags) {
        return with("loading", "", name, part, tags);
    }

    /** The volume's present tags, with the seal. */
    public static Map<String, String> sealed(String volumeId, String name, Part part, Map<String, String> tags) {
        return with("sealed:" + volumeId, volumeId, name, part, tags);
    }

    private static Map<String, String> with(
            String state, String ownId, String name, Part part, Map<String, String> tags) {
        Map<String, String> all = without(tags);
        all.put(
                STATE_KEY,
                part.count() == 1 && part.datasetId().equals(ownId)
                        ? "1:" + state
                        : "2:" + state + ":" + part.number() + "/" + part.count() + ":" + part.datasetId());
        all.put(NAME_KEY, name);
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
