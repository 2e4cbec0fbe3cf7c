package dev.fanfleet.core;

import dev.fanfleet.core.internal.text.Invisible;
import dev.fanfleet.core.internal.value.Require;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An amount of memory or storage, never negative. Units are binary, as OCI's "GB" and Slurm's "G" are. Immutable. */
public final class Size implements Comparable<Size> {
    private static final List<String> UNITS = List.of("B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB");

    private static final Pattern WRITTEN = Pattern.compile("(?i)(\\d{1,20}(?:\\.\\d{1,20})?)\\h*(?:B|([KMGTPE])i?B?)");

    private final long bytes;

    private Size(long bytes) {
        this.bytes = bytes;
    }

    /** A size in bytes. Like every factory here, it rejects a negative amount with {@link InvalidValueException}. */
    public static Size bytes(long amount) {
        return of("bytes", amount, 0);
    }

    /** A size in units of 2<sup>10</sup> bytes. */
    public static Size kibibytes(long amount) {
        return of("kibibytes", amount, 10);
    }

    /** A size in units of 2<sup>20</sup> bytes. */
    public static Size mebibytes(long amount) {
        return of("mebibytes", amount, 20);
    }

    /** A size in units of 2<sup>30</sup> bytes. */
    public static Size gibibytes(long amount) {
        return of("gibibytes", amount, 30);
    }

    /** A size in units of 2<sup>40</sup> bytes. */
    public static Size tebibytes(long amount) {
        return of("tebibytes", amount, 40);
    }

    /**
     * Reads a size such as {@code 40GiB} or {@code 1.5 TiB}, in any case. {@code 40G}, {@code 40Gi} and {@code 40GB} are 40 GiB
     * too, as they are to Slurm, Kubernetes and OCI. A part of a byte is dropped.
     *
     * @throws InvalidValueException if it has no unit, or a comma, which could be a decimal point or not
     */
    public static Size parse(String text) {
        Matcher parts = WRITTEN.matcher(Invisible.strip(text));
        Require.that(
                parts.matches(), "size", text, "must be a number without commas and a unit, such as 40GiB or 1.5 TiB");
        int unit = parts.group(2) == null ? 0 : "KMGTPE".indexOf(parts.group(2).toUpperCase(Locale.ROOT)) + 1;
        BigInteger amount = new BigDecimal(parts.group(1))
                .multiply(BigDecimal.valueOf(1L << (10 * unit)))
                .toBigInteger();
        Require.that(amount.bitLength() < Long.SIZE, "size", text, "must be less than 8 EiB");
        return new Size(amount.longValue());
    }

    private static Size of(String unit, long amount, int shift) {
        Require.between(unit, amount, 0, Long.MAX_VALUE >> shift);
        return new Size(amount << shift);
    }

    /** The exact number of bytes. */
    public long toBytes() {
        return bytes;
    }

    /** The number of whole mebibytes, rounded down. */
    public long toMebibytes() {
        return bytes >> 20;
    }

    /** The number of whole gibibytes, rounded down. */
    public long toGibibytes() {
        return bytes >> 30;
    }

    @Override
    public int compareTo(Size other) {
        return Long.compare(bytes, other.bytes);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Size size && size.bytes == bytes;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(bytes);
    }

    /** The size in its largest unit, such as {@code 79.64 GiB}; rounded down, so that it never overstates. */
    @Override
    public String toString() {
        int unit = (63 - Long.numberOfLeadingZeros(bytes | 1)) / 10;
        BigDecimal amount =
                BigDecimal.valueOf(bytes).divide(BigDecimal.valueOf(1L << (10 * unit)), 2, RoundingMode.DOWN);
        return amount.stripTrailingZeros().toPlainString() + " " + UNITS.get(unit);
    }
}
