package dev.fanfleet.oci.storage.internal.cloud;

import dev.fanfleet.core.internal.text.MessageText;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the service limits and the quotas still allow in one availability domain. A figure is empty if it is not known. */
public record Capacity(OptionalLong gigabytes, OptionalLong volumes) {
    public static final Capacity UNKNOWN = new Capacity(OptionalLong.empty(), OptionalLong.empty());

    public boolean holds(long volumeCount, long gigabytesEach) {
        return volumeCount <= volumes.orElse(Long.MAX_VALUE)
                && volumeCount * gigabytesEach <= gigabytes.orElse(Long.MAX_VALUE);
    }

    /** What is left once these volumes have been made. */
    public Capacity without(List<Volume> made) {
        return new Capacity(
                less(gigabytes, made.stream().mapToLong(Volume::sizeGb).sum()), less(volumes, made.size()));
    }

    /** Such as "1,500 GB and 90 volumes". */
    @Override
    public String toString() {
        return Stream.concat(
                        gigabytes.stream().mapToObj(count -> String.format(Locale.ROOT, "%,d GB", count)),
                        volumes.stream().mapToObj(count -> MessageText.count(count, "volume")))
                .collect(Collectors.joining(" and "));
    }

    private static OptionalLong less(OptionalLong figure, long used) {
        return figure.stream().map(left -> Math.max(0, left - used)).findAny();
    }
}
