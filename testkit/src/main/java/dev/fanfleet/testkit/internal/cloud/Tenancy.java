package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.internal.wire.JsonObject;
import dev.fanfleet.testkit.internal.wire.ServiceError;
import java.util.List;
import java.util.Optional;

/** The names of the one simulated tenancy. */
public final class Tenancy {
    public static final String ID = "ocid1.tenancy.oc1..simulated";
    public static final String COMPARTMENT = "ocid1.compartment.oc1..simulated";
    public static final List<String> DOMAINS = Region.HOME.domains();

    private Tenancy() {}

    static String compartment(String id) {
        if (!id.startsWith("ocid1.compartment.") && !id.startsWith("ocid1.tenancy.")) {
            throw ServiceError.notFound(id);
        }
        return id;
    }

    static Optional<String> key(JsonObject body) {
        Optional<String> key = body.text("kmsKeyId");
        if (!key.map(id -> id.startsWith("ocid1.key.")).orElse(true)) {
            throw ServiceError.invalid("kmsKeyId is not the id of a key");
        }
        return key;
    }
}
