package dev.fanfleet.oci.storage.internal.plan;

import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.oci.storage.Prices;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import java.math.BigDecimal;
import java.util.Locale;

/** What Oracle documents for one volume. All of its readers share these figures. */
public record VolumeLimits(long sizeGb, int vpusPerGb) {
    public static final long SMALLEST_GB = 50;
    public static final long LARGEST_GB = 32_768;
    public static final int ULTRA_HIGH_VPUS = 30;
    public static final int HIGHEST_VPUS = 120;
    public static final int VPU_STEP = 10;

    public static VolumeLimits of(Volume volume) {
        return new VolumeLimits(volume.sizeGb(), volume.vpusPerGb());
    }

    /** The size of each of so many volumes that together hold {@code total}. */
    public static long partSizeGb(Size total, int parts) {
        return (total.toGibibytes() + parts - 1) / parts;
    }

    /** Refuses a size that OCI would refuse for each of so many volumes. */
    public static void checkSize(String field, Size total, int parts) {
        long gigabytes = total.toGibibytes();
        Require.that(
                gigabytes >= SMALLEST_GB * parts
                        && gigabytes <= LARGEST_GB * parts
                        && total.equals(Size.gibibytes(gigabytes)),
                field,
                total,
                String.format(
                                Locale.ROOT,
                                "must be a whole number of GiB from %,d to %,d",
                                SMALLEST_GB * parts,
                                LARGEST_GB * parts)
                        + (parts > 1 ? ", since it is split over " + parts + " parts" : "")
                        + (gigabytes > LARGEST_GB * parts ? ". A larger dataset needs more parts" : ""));
    }

    public static void checkLevel(String field, int vpusPerGb) {
        Require.that(
                vpusPerGb >= 0 && vpusPerGb <= HIGHEST_VPUS && vpusPerGb % VPU_STEP == 0,
                field,
                vpusPerGb,
                "must be from 0 to 120, in steps of 10");
    }

    /** The size from which a volume of this level gives so much, if it ever does. */
    static long sizeGbFor(long kilobytesPerSecond, int vpusPerGb) {
        return (kilobytesPerSecond + kilobytesPerGb(vpusPerGb) - 1) / kilobytesPerGb(vpusPerGb);
    }

    public boolean ultraHigh() {
        return vpusPerGb >= ULTRA_HIGH_VPUS;
    }

    public int mostReaders() {
        return ultraHigh() ? 25 : 32;
    }

    public long iops() {
        return vpusPerGb == 0
                ? Math.min(2 * sizeGb, 3000)
                : Math.min(sizeGb * (3L * vpusPerGb + 90) / 2, 2500L * vpusPerGb);
    }

    public long kilobytesPerSecond() {
        return Math.min(sizeGb * kilobytesPerGb(vpusPerGb), vpusPerGb == 0 ? 480_000 : 20_000L * vpusPerGb + 280_000);
    }

    public BigDecimal costPerMonth(Prices prices) {
        return prices.perGbMonth()
                .add(prices.perVpuGbMonth().multiply(BigDecimal.valueOf(vpusPerGb)))
                .multiply(BigDecimal.valueOf(sizeGb));
    }

    /** Such as "1000 GiB at 10 VPU/GB". */
    @Override
    public String toString() {
        return Size.gibibytes(sizeGb) + " at " + vpusPerGb + " VPU/GB";
    }

    private static long kilobytesPerGb(int vpusPerGb) {
        return vpusPerGb == 0 ? 240 : 12L * vpusPerGb + 360;
    }
}
