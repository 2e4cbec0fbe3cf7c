package dev.fanfleet.oci.storage.internal.share.label;

import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What ties a clone or an attachment to its share. A stored format: see {@code docs/multiattach.md}.
 *
 * @param mounted whether nodes mount the volume, so that it has to be unmounted before it is detached
 */
public record ShareLabel(String share, boolean mounted, Optional<Duration> expireAfter) {
    public static final String NAME = "[A-Za-z0-9][A-Za-z0-9._-]{0,62}";
    public static final String TAG_PREFIX = "fanfleet-";
    public static final String SHARE_TAG = "fanfleet-share";
    public static final String PARENT_TAG = "fanfleet-share-parent";

    private static final Pattern VERSION_1 =
            Pattern.compile("fanfleet:1:(" + NAME + "):(mounted|attached):(never|[0-9]{1,10})");
    private static final Pattern NEWER = Pattern.compile("(?s)fanfleet:(?:[2-9]|[1-9][0-9]+):([^:]*).*");

    /** The label of a clone, and the dataset that it is a copy of. */
    public record OnClone(ShareLabel label, String datasetId) {
        public ShareId shareId() {
            return new ShareId(datasetId, label.share());
        }
    }

    public static ShareLabel of(Multiattach description) {
        return new ShareLabel(description.name(), description.mountAt().isPresent(), description.expireAfter());
    }

    /** The display name of an attachment. */
    public String text() {
        return "fanfleet:1:" + share + ":" + (mounted ? "mounted" : "attached") + ":"
                + expireAfter.map(time -> Long.toString(time.toSeconds())).orElse("never");
    }

    public static Optional<ShareLabel> of(Attachment attachment) {
        return parse(text(attachment));
    }

    public static Optional<OnClone> of(Volume volume) {
        String value = text(volume);
        int last = value.lastIndexOf(':');
        return last < 0
                ? Optional.empty()
                : parse(value.substring(0, last)).map(label -> new OnClone(label, value.substring(last + 1)));
    }

    /** The text that would be the attachment's label. */
    public static String text(Attachment attachment) {
        return attachment.readOnly() ? attachment.name() : "";
    }

    /** Tags may be inherited, so they count only where they name the volume's real source. */
    public static String text(Volume volume) {
        return tag(volume, PARENT_TAG).equals(volume.sourceVolumeId()) ? tag(volume, SHARE_TAG) : "";
    }

    /** The share's name, if a newer release wrote this label. */
    public static Optional<String> newer(String text) {
        return Optional.of(NEWER.matcher(text)).filter(Matcher::matches).map(label -> label.group(1));
    }

    public static String upgradeAdvice(String id, String text) {
        return id + " is labelled " + MessageText.quoted(text)
                + ", which a newer Fanfleet wrote. This one reads version 1: upgrade it.";
    }

    private static String tag(Volume volume, String key) {
        return volume.tags().entrySet().stream()
                .filter(tag -> tag.getKey().equalsIgnoreCase(key))
                .map(Map.Entry::getValue)
                .findAny()
                .orElse("");
    }

    private static Optional<ShareLabel> parse(String text) {
        Matcher fields = VERSION_1.matcher(text);
        if (!fields.matches()) {
            return Optional.empty();
        }
        return Optional.of(new ShareLabel(
                fields.group(1),
                fields.group(2).equals("mounted"),
                Optional.of(fields.group(3))
                        .filter(seconds -> !seconds.equals("never"))
                        .map(seconds -> Duration.ofSeconds(Long.parseLong(seconds)))));
    }
}
