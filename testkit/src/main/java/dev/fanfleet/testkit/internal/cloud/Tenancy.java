package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.internal.wire.ServiceError;
import java.util.List;

/** The names of the one simulated tenancy. */
public final class Tenancy {
    public static final String ID = "ocid1.tenancy.oc1..simulated";
    public static final String REGION = "us-phoenix-1";
    public static final String COMPARTMENT = "ocid1.compartment.oc1..simulated";
    public static final List<String> DOMAINS = List.of("Simu:PHX-AD-1", "Simu:PHX-AD-2", "Simu:PHX-AD-3");

    private Tenancy() {}

    static String compartment(String id) {
        if (!id.startsWith("ocid1.compartment.") && !id.startsWith("ocid1.tenancy.")) {
            throw ServiceError.notFound(id);
        }
        return id;
    }

    static String domain(String name) {
        if (!DOMAINS.contains(name)) {
            throw ServiceError.invalid("Invalid availability domain " + name + "; the region has " + DOMAINS);
        }
        return name;
    }
}
