package dev.fanfleet.oci.storage.internal.cloud;

import dev.fanfleet.core.internal.value.Require;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks the kind of an OCID, since the service answers a wrong kind with a misleading 404. */
public final class Ocid {
    private static final Pattern FORM = Pattern.compile("ocid1\\.([a-z0-9]+)\\.[a-z0-9]+(?:\\.[\\w-]*){1,2}\\.[\\w-]+");

    private Ocid() {}

    /** Whether the text is an OCID of the kind. A tenancy is a compartment too. */
    public static boolean is(String kind, String id) {
        Matcher form = FORM.matcher(id);
        return form.matches()
                && (form.group(1).equals(kind)
                        || (kind.equals("compartment") && form.group(1).equals("tenancy")));
    }

    public static String require(String field, String kind, String id) {
        Require.that(is(kind, id), field, id, rule(kind));
        return id;
    }

    public static String rule(String kind) {
        return "must be an OCID of the form ocid1." + kind + ".<realm>.<region>.<id>";
    }
}
