package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.oci.storage.OciException;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.cloud.Volumes;
import dev.fanfleet.oci.storage.internal.share.label.ShareLabel;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * Puts off a clone's expiry. Its label counts seconds from the clone's creation, so these are rewritten, and every release
 * reads the result.
 */
public final class Renewal {
    private Renewal() {}

    /** When a share's clone expires. */
    public static Instant end(Volume clone) {
        return ShareLabel.of(clone)
                .flatMap(ShareLabel::expireAfter)
                .map(clone.created()::plus)
                .orElse(Instant.MAX);
    }

    /** Returns the clone as it is afterwards, unless it is gone. One that lasts longer, or is not AVAILABLE, is left as it is. */
    public static Optional<Volume> extend(Volumes volumes, Volume clone, Instant until) {
        long seconds = Duration.between(clone.created(), until).toSeconds() + 1;
        Map<String, String> label = ShareLabel.of(clone)
                .orElseThrow()
                .expiringAfter(Duration.ofSeconds(seconds))
                .cloneTag();
        try {
            return Optional.of(volumes.updateTagsIf(
                            now -> now.available() && end(now).isBefore(until), clone.id(), tags -> {
                                label.forEach((key, value) ->
                                        tags.replaceAll((any, old) -> any.equalsIgnoreCase(key) ? value : old));
                                return tags;
                            }))
                    .filter(Volume::live);
        } catch (OciException e) {
            if (e.status() == 409 && clone.copying()) {
                return Optional.of(clone); // OCI does not say whether a clone can be tagged while it is being copied
            }
            if (e.status() != 404 || volumes.current(clone).filter(Volume::live).isPresent()) {
                throw e;
            }
            return Optional.empty();
        }
    }
}
