package dev.fanfleet.oci.storage.internal.cloud;

/** The names of availability domains, such as Uocm:PHX-AD-1. */
public final class Domains {
    private Domains() {}

    public static boolean inSameRegion(String one, String other) {
        return regionOf(one).equalsIgnoreCase(regionOf(other));
    }

    private static String regionOf(String domain) {
        return domain.replaceAll("(?i)^[^:]*:|-AD-\\d+$", "");
    }
}
