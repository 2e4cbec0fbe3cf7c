package dev.fanfleet.oci.storage.internal.plan;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import java.util.OptionalInt;

/** What Oracle documents for one volume. All of its readers share these figures. */
public record VolumeLimits(long sizeGb, int vpusPerGb) {
    public static final int DEFAULT_READERS = 8;

    public static VolumeLimits of(Volume volume) {
        return new VolumeLimits(volume.sizeGb(), volume.vpusPerGb());
    }

    public boolean ultraHigh() {
        return vpusPerGb >= 30;
    }

    public int mostReaders() {
        return ultraHigh() ? 25 : 32;
    }

    public long iops() {
        return vpusPerGb == 0
                ? Math.min(2 * sizeGb, 3000)
                : Math.min(sizeGb * (3L * vpusPerGb + 90) / 2, 2500L * vpusPerGb);
    }

    public double megabytesPerSecond() {
        return vpusPerGb == 0
                ? Math.min(sizeGb * 240 / 1000.0, 480)
                : Math.min(sizeGb * (12L * vpusPerGb + 360) / 1000.0, 20.0 * vpusPerGb + 280);
    }

    /** The limit of readers for each volume: the one given, the one that the throughput allows, or eight. */
    public int readers(OptionalInt given, OptionalInt minThroughput) {
        if (minThroughput.isEmpty()) {
            int readers = given.orElse(DEFAULT_READERS);
            Require.that(
                    readers <= mostReaders(),
                    "readersPerVolume",
                    readers,
                    "must be at most " + mostReaders() + ", OCI's limit at " + vpusPerGb + " VPU/GB");
            return readers;
        }
        int readers = (int) (megabytesPerSecond() / minThroughput.getAsInt());
        Require.that(
                readers > 0,
                "minThroughputPerNode",
                minThroughput.getAsInt(),
                "must be at most the " + (int) megabytesPerSecond() + " MB/s that a whole volume of " + sizeGb
                        + " GB gives at " + vpusPerGb + " VPU/GB");
        return Math.min(readers, mostReaders());
    }

    /** Refuses the two ways to limit readers unless each is positive and at most one is given. */
    public static void checkLimits(OptionalInt readers, OptionalInt minThroughput) {
        readers.ifPresent(count -> Require.positive("readersPerVolume", count));
        minThroughput.ifPresent(rate -> Require.positive("minThroughputPerNode", rate));
        if (readers.isPresent() && minThroughput.isPresent()) {
            throw new InvalidValueException(
                    "readersPerVolume cannot be combined with minThroughputPerNode, which derives it");
        }
    }
}
