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
 * <p>A share that release 0.1.0 could have made has version 1. The others have version 2, under another prefix and another
 * tag, since 0.1.0 fails on a later version under its own.
 *
 * @param mounted whether nodes mount the volume, so that it has to be unmounted before it is detached
 * @param part which part of the dataset the volume holds, from 1
 * @param datasetId missing from an attachment of version 1, whose volume tells it
 */
public record ShareLabel(
        int version,
        String share,
        boolean mounted,
        Optional<Duration> expireAfter,
        int part,
        Optional<String> datasetId) {
    public static final String NAME = "[A-Za-z0-9][A-Za-z0-9._-]{0,62}";
    public static final String TAG_PREFIX = "fanfleet-";
    public static final String PARENT_TAG = "fanfleet-share-parent";

    private static final String TAG_1 = "fanfleet-share";
    private static final String TAG_2 = "fanfleet-share-label";
    private static final String FIELDS = "(?<share>" + NAME + "):(?<use>mounted|attached):(?<expiry>never|[0-9]{1,10})";
    private static final Pattern ATTACHMENT_1 = Pattern.compile("fanfleet:1:" + FIELDS);
    private static final Pattern CLONE_1 = Pattern.compile("fanfleet:1:" + FIELDS + ":(?<dataset>[^:]*)");
    private static final Pattern VERSION_2 =
            Pattern.compile("fanfleet-share:2:" + FIELDS + ":(?<part>[1-9][0-9]?):(?<dataset>[^:]+)");
    private static final Pattern NEWER =
            Pattern.compile("(?s)(?:fanfleet:(?!1:)|fanfleet-share:(?![12]:))[1-9][0-9]*:([^:]*).*");

    public static ShareLabel of(Multiattach description, int part) {
        boolean plain = description.dataset().parts() == 1
                && !description.tuneClones()
                && description.cloneVpusPerGb().isEmpty()
                && description.cloneSize().isEmpty();
        return new ShareLabel(
                plain ? 1 : 2,
                description.name(),
                description.mountAt().isPresent(),
                description.expireAfter(),
                part,
                Optional.of(description.dataset().id()));
    }

    public static Optional<ShareLabel> of(Attachment attachment) {
        return parse(VERSION_2, text(attachment)).or(() -> parse(ATTACHMENT_1, text(attachment)));
    }

    public static Optional<ShareLabel> of(Volume volume) {
        return parse(VERSION_2, text(volume)).or(() -> parse(CLONE_1, text(volume)));
    }

    public Optional<ShareId> shareId() {
        return datasetId.map(dataset -> new ShareId(dataset, share));
    }

    public ShareLabel expiringAfter(Duration time) {
        return new ShareLabel(version, share, mounted, Optional.of(time), part, datasetId);
    }

    /** The display name of an attachment. */
    public String attachmentName() {
        String fields = share + ":" + (mounted ? "mounted" : "attached") + ":"
                + expireAfter.map(time -> Long.toString(time.toSeconds())).orElse("never");
        return version == 1
                ? "fanfleet:1:" + fields
                : "fanfleet-share:2:" + fields + ":" + part + ":" + datasetId.orElseThrow();
    }

    public Map<String, String> cloneTag() {
        return version == 1
                ? Map.of(TAG_1, attachmentName() + ":" + datasetId.orElseThrow())
                : Map.of(TAG_2, attachmentName());
    }

    /** The text that would be the attachment's label. */
    public static String text(Attachment attachment) {
        return attachment.readOnly() ? attachment.name() : "";
    }

    /** Tags may be inherited, so they count only where they name the volume's real source. */
    public static String text(Volume volume) {
        return tag(volume, PARENT_TAG)
                .filter(parent -> parent.equals(volume.sourceVolumeId()))
                .flatMap(parent -> tag(volume, TAG_2).or(() -> tag(volume, TAG_1)))
                .orElse("");
    }

    /** Whether any release may have given the attachment its name. */
    public static boolean mayBeOn(Attachment attachment) {
        return attachment.name().startsWith("fanfleet:") || attachment.name().startsWith("fanfleet-share:");
    }

    /** The share's name, if a newer release wrote this label. */
    public static Optional<String> newer(String text) {
        return Optional.of(NEWER.matcher(text)).filter(Matcher::matches).map(label -> label.group(1));
    }

    public static String upgradeAdvice(String id, String text) {
        return id + " is labelled " + MessageText.quoted(text) + ", which a newer Fanfleet wrote. Upgrade this one.";
    }

    private static Optional<String> tag(Volume volume, String key) {
        return volume.tags().entrySet().stream()
                .filter(tag -> tag.getKey().equalsIgnoreCase(key))
                .map(Map.Entry::getValue)
                .findAny();
    }

    private static Optional<ShareLabel> parse(Pattern format, String text) {
        Matcher fields = format.matcher(text);
        if (!fields.matches()) {
            return Optional.empty();
        }
        boolean first = !format.equals(VERSION_2);
        return Optional.of(new ShareLabel(
                first ? 1 : 2,
                fields.group("share"),
                fields.group("use").equals("mounted"),
                Optional.of(fields.group("expiry"))
                        .filter(seconds -> !seconds.equals("never"))
                        .map(seconds -> Duration.ofSeconds(Long.parseLong(seconds))),
                first ? 1 : Integer.parseInt(fields.group("part")),
                format.equals(ATTACHMENT_1) ? Optional.empty() : Optional.of(fields.group("dataset"))));
    }
}
