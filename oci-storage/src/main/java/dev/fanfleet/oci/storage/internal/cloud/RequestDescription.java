package dev.fanfleet.oci.storage.internal.cloud;

import java.util.List;
import java.util.stream.Collectors;

/** What a request is for, in the words of its error: "Cannot {@code what}", and the IAM grants that it takes. */
record RequestDescription(String what, List<String> grants, boolean changes) {
    static RequestDescription reading(String what, String... grants) {
        return new RequestDescription(what, List.of(grants), false);
    }

    static RequestDescription changing(String what, String... grants) {
        return new RequestDescription(what, List.of(grants), true);
    }

    /** What to do about a refusal. */
    String remedy(int status, String code) {
        if (code.equals("LimitExceeded")) {
            return "Free some capacity, or ask for a higher service limit (Console: Limits, Quotas and Usage).";
        }
        if (code.equals("QuotaExceeded")) {
            return "Free some capacity, or have the compartment's quota policy raised.";
        }
        if (status == 401) {
            return "Check the key, its fingerprint, and that this machine's clock is right within 5 minutes.";
        }
        if (status == 403 || code.contains("NotAuthorized")) {
            return grants.stream()
                    .map(grant -> "\"Allow group <group> to " + grant + " in compartment <compartment>\"")
                    .collect(Collectors.joining(" and ", "Check the id and the region, and that a policy says ", "."));
        }
        return status == 0 ? "Check the region, the endpoint and the network." : "";
    }
}
