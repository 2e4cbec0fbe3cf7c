package dev.fanfleet.oci.storage;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.core.internal.value.ValueStyle;
import dev.fanfleet.oci.storage.internal.plan.VolumeLimits;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.stream.Stream;
import org.immutables.value.Value;

/** What block storage costs, in US dollars. Immutable. */
@Value.Immutable
@ValueStyle
public abstract class Prices {
    private static final BigDecimal HOURS_PER_MONTH = BigDecimal.valueOf(744);

    Prices() {}

    /** Oracle's list prices: 0.0255 per GB and 0.0017 per VPU and GB, each for a month of 744 hours. */
    public static Prices list() {
        return of(new BigDecimal("0.0255"), new BigDecimal("0.0017"));
    }

    /** Your own prices. Throws {@link InvalidValueException} for a negative one. */
    public static Prices of(BigDecimal perGbMonth, BigDecimal perVpuGbMonth) {
        Require.that(perGbMonth.signum() >= 0, "perGbMonth", perGbMonth, "must not be negative");
        Require.that(perVpuGbMonth.signum() >= 0, "perVpuGbMonth", perVpuGbMonth, "must not be negative");
        return new ImmutablePrices.Builder()
                .perGbMonth(perGbMonth)
                .perVpuGbMonth(perVpuGbMonth)
                .build();
    }

    /** The price of a GB for a month. */
    public abstract BigDecimal perGbMonth();

    /** The price of one performance unit on a GB for a month. */
    public abstract BigDecimal perVpuGbMonth();

    BigDecimal perMonth(Stream<VolumeLimits> volumes) {
        return volumes.map(volume -> volume.costPerMonth(this)).reduce(BigDecimal.ZERO, BigDecimal::add);
    }

    BigDecimal perHour(Stream<VolumeLimits> volumes) {
        return perMonth(volumes).divide(HOURS_PER_MONTH, 4, RoundingMode.HALF_UP);
    }

    static String dollars(BigDecimal amount) {
        return String.format(Locale.ROOT, amount.abs().compareTo(BigDecimal.ONE) < 0 ? "$%.3f" : "$%,.2f", amount);
    }
}
