package dev.fanfleet.accelerators.internal.device;

import dev.fanfleet.core.internal.value.Require;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Normalizes the PCI addresses that the tools print to the form {@code 0000:18:00.0}. */
public final class PciAddresses {
    private static final Pattern ADDRESS =
            Pattern.compile("(?i)(?<![0-9a-f])([0-9a-f]{4,8}):([0-9a-f]{2}:[0-9a-f]{2}\\.[0-7])");

    private PciAddresses() {}

    /** The first address anywhere in the text. */
    public static Optional<String> find(String text) {
        return ADDRESS.matcher(text.toLowerCase(Locale.ROOT))
                .results()
                .findFirst()
                .map(found -> String.format("%04x:%s", Long.parseLong(found.group(1), 16), found.group(2)));
    }

    public static String require(String text) {
        Require.that(ADDRESS.matcher(text).matches(), "pciAddress", text, "must be of the form 0000:18:00.0");
        return find(text).orElseThrow();
    }
}
