package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.share.diff.ShareChanges;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A digest of the changes that a plan makes. It leaves out what varies between two plans of the same changes: the order of
 * the nodes, which volume each of them gets, and the parent of each new clone.
 */
public final class Fingerprint {
    private static final int BYTES = 16;

    private Fingerprint() {}

    public static String of(SharePreview plan) {
        Multiattach wanted = plan.wanted().description();
        Volume dataset = plan.wanted().dataset();
        ShareChanges changes = plan.changes();
        Map<String, Object> facts = new LinkedHashMap<>();
        facts.put("share", List.of(dataset.id(), wanted.name()));
        facts.put("volume", Arrays.asList(dataset.sizeGb(), dataset.vpusPerGb(), dataset.kmsKeyId()));
        facts.put(
                "readers",
                changes.layout()
                        .volumes()
                        .map(volume -> (volume.exists() ? volume.volumeId() : "new") + " " + volume.limits() + " "
                                + volume.readers())
                        .toList());
        facts.put("attach", sorted(changes.layout().joiningNodes().stream()));
        facts.put("keep", sorted(changes.serving().stream().map(Attachment::id)));
        facts.put(
                "detach",
                sorted(changes.detached().stream().filter(Attachment::live).map(Attachment::id)));
        facts.put("delete", sorted(changes.deleted().stream()));
        facts.put("leave out", sorted(plan.leftOut().keySet().stream()));
        facts.put("clone compartment", plan.wanted().cloneCompartment());
        new TreeMap<>(wanted.cloneTags()).forEach((key, value) -> facts.put("clone tag " + key, value));
        new TreeMap<>(wanted.cloneDefinedTags()).forEach((name, value) -> facts.put("defined tag " + name, value));
        facts.put("mount", List.of(wanted.mountAt().orElse(""), wanted.mountByHand()));
        facts.put("device", wanted.device().orElse(""));
        facts.put("iSCSI", List.of(wanted.iscsiOnVms(), wanted.chap(), wanted.agentLogin()));
        facts.put("expiry", wanted.expireAfter().map(Duration::toSeconds).orElse(0L));
        facts.put("bad nodes", List.of(wanted.maxFailedNodes(), wanted.unreachableNodes()));
        return digest(facts);
    }

    private static List<String> sorted(Stream<String> ids) {
        return ids.sorted().toList();
    }

    private static String digest(Map<String, Object> facts) {
        try {
            MessageDigest sha256 = MessageDigest.getInstance("SHA-256");
            facts.forEach(
                    (name, value) -> sha256.update((name + "\0" + value + "\0").getBytes(StandardCharsets.UTF_8)));
            return HexFormat.of().formatHex(sha256.digest(), 0, BYTES);
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every Java has SHA-256", e);
        }
    }
}
