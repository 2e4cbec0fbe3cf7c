package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.internal.wire.ServiceError;
import java.util.List;
import java.util.Locale;

/** The names of one simulated region. {@code code} is what its OCIDs hold. */
public record Region(String name, String code, List<String> domains) {
    public static final Region HOME = withDomains("us-phoenix-1", "phx", "PHX");

    public static Region named(String name) {
        return withDomains(name, name, name.replaceFirst("-\\d+$", "").toUpperCase(Locale.ROOT));
    }

    private static Region withDomains(String name, String code, String stem) {
        String prefix = "Simu:" + stem + "-AD-";
        return new Region(name, code, List.of(prefix + 1, prefix + 2, prefix + 3));
    }

    String domain(String domain) {
        if (!domains.contains(domain)) {
            throw ServiceError.invalid("Invalid availability domain " + domain + "; the region has " + domains);
        }
        return domain;
    }
}
