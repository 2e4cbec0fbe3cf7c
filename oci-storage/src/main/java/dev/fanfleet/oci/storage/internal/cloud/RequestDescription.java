package dev.fanfleet.oci.storage.internal.cloud;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a request is for, in the words of its error: "Cannot {@code what}", and the IAM grants that it takes. A grant
 * names its compartment only if that is not the resource's own.
 */
record RequestDescription(String what, List<String> grants, boolean changes) {
    static RequestDescription reading(String what, String... grants) {
        return new RequestDescription(what, List.of(grants), false);
    }

    static RequestDescription changing(String what, String... grants) {
        return new RequestDescription(what, List.of(grants), true);
    }

    /** This request, with the grant that it takes to send these defined tags. */
    RequestDescription tagging(Map<String, ?> definedTags) {
        return definedTags.isEmpty()
                ? this
                : needing("use tag-namespaces in compartment <the namespace's compartment>");
    }

    /** This request, with the grant that it takes to name this Vault key. */
    RequestDescription encrypting(@Nullable String kmsKeyId) {
        return kmsKeyId == null ? this : needing("use key-delegate");
    }

    RequestDescription needing(String grant) {
        return new RequestDescription(
                what, Stream.concat(grants.stream(), Stream.of(grant)).toList(), changes);
    }

    /** What to do about a refusal. */
    String remedy(int status, String code) {
        if (code.equals("LimitExceeded")) {
            return "Free some capacity, or ask for a higher service limit (Console: Limits, Quotas and Usage).";
        }
        if (code.equals("QuotaExceeded")) {
            return "Free some capacity, or have the compartment's quota policy raised.";
        }
        if (status == 403 || code.contains("NotAuthorized")) {
            return grants.stream()
                    .map(grant -> grant.contains(" in ") ? grant : grant + " in compartment <compartment>")
                    .map(grant -> "\"Allow group <group> to " + grant + "\"")
                    .collect(Collectors.joining(" and ", "Check the id and the region, and that a policy says ", "."));
        }
        return status == 0 ? "Check the region, the endpoint and the network, which may demand a proxy." : "";
    }
}
