package dev.fanfleet.launch.preflight.internal.probe;

import dev.fanfleet.core.internal.value.Require;
import java.util.Arrays;

/** Dotted version numbers, compared part by part: 440.9 comes before 440.33. */
public final class Versions {
    private Versions() {}

    public static String require(String field, String version) {
        Require.name(field, version);
        Require.that(version.matches("\\d{1,9}(\\.\\d{1,9})*+"), field, version, "must be numbers joined by dots");
        return version;
    }

    /** Whether the version is this release or one of its updates: 7.6 is of release 7, and 7.60 is not of 7.6. */
    public static boolean isOf(String version, String release) {
        return (version + ".").startsWith(release + ".");
    }

    public static boolean atLeast(String version, String minimum) {
        long[] wanted = parts(minimum);
        return Arrays.compare(Arrays.copyOf(parts(version), wanted.length), wanted) >= 0;
    }

    private static long[] parts(String version) {
        return Arrays.stream(version.split("\\D+")).mapToLong(Long::parseLong).toArray();
    }
}
