package dev.fanfleet.oci.storage;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.text.Invisible;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.core.internal.value.ValueStyle;
import dev.fanfleet.oci.storage.internal.cloud.DefinedTags;
import dev.fanfleet.oci.storage.internal.cloud.Ocid;
import dev.fanfleet.oci.storage.internal.host.MountPoint;
import dev.fanfleet.oci.storage.internal.plan.VolumeLimits;
import dev.fanfleet.oci.storage.internal.share.label.ShareLabel;
import dev.fanfleet.oci.storage.internal.share.step.AttachmentPolicy;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.immutables.value.Value;

/** One dataset, wanted on every one of some nodes. The dataset and the name identify the share. Immutable. */
@Value.Immutable
@ValueStyle
public abstract class Multiattach {
    Multiattach() {}

    /** Starts a description; the name, the dataset and the nodes are required. */
    public static Builder builder() {
        return new Builder();
    }

    /** The share's name: up to 63 letters, digits, dots, hyphens and underscores. */
    public abstract String name();

    /** What is shared. */
    public abstract Dataset dataset();

    /** Who reads it. */
    public abstract Nodes nodes();

    /** Where every node mounts it, read-only. */
    public abstract Optional<String> mountAt();

    /** Whether mounting is left to the share's scripts. */
    @Value.Default
    public boolean mountByHand() {
        return false;
    }

    /** The most readers on one volume, other people's included. */
    public abstract OptionalInt readersPerVolume();

    /** The MB/s that each node is to get. */
    public abstract OptionalInt minThroughputPerNode();

    /** Whether the planner chooses the level, the size and the readers of the clones. */
    @Value.Default
    public boolean tuneClones() {
        return false;
    }

    /** The performance level of new clones. */
    public abstract OptionalInt cloneVpusPerGb();

    /** The size of each new copy of the dataset. */
    public abstract Optional<Size> cloneSize();

    /** Whether nodes may read the dataset itself. */
    @Value.Default
    public boolean attachSource() {
        return true;
    }

    /** Whether a clone is attached only once it is fully copied. */
    @Value.Default
    public boolean waitForHydration() {
        return false;
    }

    /** Where clones go. */
    public abstract Optional<String> cloneCompartment();

    /** The device path on every node. */
    public abstract Optional<String> device();

    /** Whether VMs use iSCSI, as bare metal always does. */
    @Value.Default
    public boolean iscsiOnVms() {
        return false;
    }

    /** Whether iSCSI logins use CHAP. */
    @Value.Default
    public boolean chap() {
        return false;
    }

    /** Whether the Oracle Cloud Agent does the iSCSI login. */
    @Value.Default
    public boolean agentLogin() {
        return false;
    }

    /** Whether a node that cannot encrypt in transit is an obstacle. */
    @Value.Default
    public boolean requireEncryptionInTransit() {
        return false;
    }

    /** Whether live nodes may be dropped. */
    @Value.Default
    public boolean allowShrink() {
        return false;
    }

    /** What shrinking does with a node that cannot be reached. */
    @Value.Default
    public UnreachableNodes unreachableNodes() {
        return UnreachableNodes.KEEP;
    }

    /** How many bad nodes may be left out. */
    @Value.Default
    public int maxFailedNodes() {
        return 0;
    }

    /** How long after its newest attachment or clone the share expires. */
    public abstract Optional<Duration> expireAfter();

    /** Free-form tags that clones get besides the dataset's. */
    public abstract Map<String, String> cloneTags();

    /** Defined tags that clones get besides the dataset's, by {@code Namespace.Key}. */
    public abstract Map<String, String> cloneDefinedTags();

    /** A builder that starts from this description. */
    public Builder toBuilder() {
        Builder builder = new Builder();
        builder.values.from(this);
        return builder;
    }

    @Value.Check
    void check() {
        Require.that(
                name().matches(ShareLabel.NAME),
                "name",
                name(),
                "must be 1 to 63 letters, digits, dots, hyphens and underscores, starting with a letter or digit");
        mountAt().ifPresent(path -> MountPoint.checkedPath("mountAt", path));
        Require.that(!mountByHand() || mountAt().isPresent(), "mountByHand", true, "needs mountAt");
        checkSpeed();
        cloneCompartment().ifPresent(id -> Ocid.require("cloneCompartment", "compartment", id));
        device().ifPresent(path -> Require.that(
                AttachmentPolicy.DEVICES.contains(path),
                "device",
                path,
                "must be from /dev/oracleoci/oraclevdb to /dev/oracleoci/oraclevdag"));
        device().ifPresent(path -> Require.that(
                dataset().parts() == 1,
                "device",
                path,
                "must be unset for a dataset in parts, each of which takes a path"));
        Require.between("maxFailedNodes", maxFailedNodes(), 0, Integer.MAX_VALUE);
        expireAfter()
                .ifPresent(time -> Require.that(
                        time.toSeconds() > 0 && time.toDays() <= 36_500,
                        "expireAfter",
                        time,
                        "must be from a second to a century"));
        DefinedTags.check("cloneDefinedTags", cloneDefinedTags());
        cloneTags().forEach((key, value) -> {
            Require.that(
                    key.matches("(?i)(?!fanfleet-)[!-~&&[^.]]{1,100}"),
                    "a key in cloneTags",
                    key,
                    "must be 1 to 100 ASCII characters without dots or spaces, not starting with fanfleet-");
            Require.that(value.length() <= 256, "the clone tag " + key, value, "must be at most 256 characters");
        });
    }

    private void checkSpeed() {
        readersPerVolume().ifPresent(count -> Require.positive("readersPerVolume", count));
        minThroughputPerNode().ifPresent(rate -> Require.positive("minThroughputPerNode", rate));
        Require.that(
                !tuneClones() || minThroughputPerNode().isPresent(), "tuneClones", true, "needs minThroughputPerNode");
        if (readersPerVolume().isPresent() && minThroughputPerNode().isPresent() && !tuneClones()) {
            throw new InvalidValueException(
                    "readersPerVolume cannot be combined with minThroughputPerNode, which derives it, unless tuneClones is set");
        }
        cloneVpusPerGb().ifPresent(vpus -> VolumeLimits.checkLevel("cloneVpusPerGb", vpus));
        cloneSize()
                .ifPresent(size ->
                        VolumeLimits.checkSize("cloneSize", size, dataset().parts()));
    }

    /** Builds a {@link Multiattach}. Not thread-safe. */
    public static final class Builder {
        private final ImmutableMultiattach.Builder values = new ImmutableMultiattach.Builder();

        private Builder() {}

        /** Sets the name. Required. */
        public Builder name(String name) {
            values.name(name);
            return this;
        }

        /** Sets the dataset. Required. */
        public Builder dataset(Dataset dataset) {
            values.dataset(dataset);
            return this;
        }

        /** Sets the nodes. Required. */
        public Builder nodes(Nodes nodes) {
            values.nodes(nodes);
            return this;
        }

        /**
         * Sets the absolute path to mount at. By default volumes are only attached, and the share cannot be mounted
         * later; to put the mounting off, set this with {@link #mountByHand}. Invisible characters and white space at
         * either end are left out.
         */
        public Builder mountAt(String mountAt) {
            // Cleaned and not refused, so that a description that once made a share can always release it.
            values.mountAt(Invisible.stripName(mountAt));
            return this;
        }

        /** Leaves mounting to {@link Share#mountScript}, for nodes that no shell can reach. Off by default. */
        public Builder mountByHand(boolean mountByHand) {
            values.mountByHand(mountByHand);
            return this;
        }

        /** Limits the readers of each volume. Defaults to 8; OCI allows 32, or 25 from 30 VPU/GB. */
        public Builder readersPerVolume(int readersPerVolume) {
            values.readersPerVolume(readersPerVolume);
            return this;
        }

        /** Sets the MB/s that each node is to get. Without {@link #tuneClones}, that only derives the readers per volume. */
        public Builder minThroughputPerNode(int minThroughputPerNode) {
            values.minThroughputPerNode(minThroughputPerNode);
            return this;
        }

        /**
         * Lets the planner choose the level, the size and the readers of new clones, so that each node gets {@link
         * #minThroughputPerNode} at the least cost. It keeps to {@link #readersPerVolume}, and to a level or a size that is
         * set. Off by default.
         */
        public Builder tuneClones(boolean tuneClones) {
            values.tuneClones(tuneClones);
            return this;
        }

        /** Sets the level of new clones, from 0 to 120 in steps of 10. By default it is the dataset's, or is tuned. */
        public Builder cloneVpusPerGb(int vpus) {
            values.cloneVpusPerGb(vpus);
            return this;
        }

        /**
         * Sets the size of each new copy, in whole GiB and at least the dataset's; it is split over the parts as that is. A
         * larger clone is faster, and holds the same file system. By default it is the dataset's, or is tuned.
         */
        public Builder cloneSize(Size size) {
            values.cloneSize(size);
            return this;
        }

        /** With false, only clones are attached, so the dataset can still be cloned ten times at once. On by default. */
        public Builder attachSource(boolean attachSource) {
            values.attachSource(attachSource);
            return this;
        }

        /** Attaches a clone when it is fully copied. By default, as soon as it is available. */
        public Builder waitForHydration(boolean waitForHydration) {
            values.waitForHydration(waitForHydration);
            return this;
        }

        /** Sets the OCID of the clones' compartment. Defaults to the dataset's. */
        public Builder cloneCompartment(String cloneCompartment) {
            values.cloneCompartment(cloneCompartment);
            return this;
        }

        /** Asks for a path such as {@code /dev/oracleoci/oraclevdd}. By default each node takes a free one. */
        public Builder device(String device) {
            values.device(device);
            return this;
        }

        /** Attaches VMs by iSCSI. By default they are paravirtualized. */
        public Builder iscsiOnVms(boolean iscsiOnVms) {
            values.iscsiOnVms(iscsiOnVms);
            return this;
        }

        /** Uses CHAP for iSCSI logins. Off by default. */
        public Builder chap(boolean chap) {
            values.chap(chap);
            return this;
        }

        /** Leaves iSCSI logins to the Oracle Cloud Agent, and awaits those that OCI reports. Off by default. */
        public Builder agentLogin(boolean agentLogin) {
            values.agentLogin(agentLogin);
            return this;
        }

        /** Refuses nodes that cannot encrypt in transit. VMs launched with it always do. Off by default. */
        public Builder requireEncryptionInTransit(boolean requireEncryptionInTransit) {
            values.requireEncryptionInTransit(requireEncryptionInTransit);
            return this;
        }

        /** Lets a plan detach live nodes that are no longer named. Off by default. */
        public Builder allowShrink(boolean allowShrink) {
            values.allowShrink(allowShrink);
            return this;
        }

        /** Says what shrinking does with a node that cannot be reached. By default it stays, and applying fails. */
        public Builder unreachableNodes(UnreachableNodes unreachableNodes) {
            values.unreachableNodes(unreachableNodes);
            return this;
        }

        /** Leaves up to so many bad nodes out, in place of failing. Defaults to 0. */
        public Builder maxFailedNodes(int maxFailedNodes) {
            values.maxFailedNodes(maxFailedNodes);
            return this;
        }

        /** Lets a sweep remove the share so long after its newest attachment or clone. By default, never. */
        public Builder expireAfter(Duration expireAfter) {
            values.expireAfter(expireAfter);
            return this;
        }

        /** Adds a free-form tag for the clones. */
        public Builder putCloneTag(String key, String value) {
            values.putCloneTags(key, value);
            return this;
        }

        /** Adds a defined tag for the clones, named as {@code Operations.CostCenter}. It overrides the dataset's. */
        public Builder putCloneDefinedTag(String name, String value) {
            values.putCloneDefinedTags(name, value);
            return this;
        }

        /** Builds the description, or throws {@link InvalidValueException} for a missing or malformed value. */
        public Multiattach build() {
            return values.build();
        }
    }
}
