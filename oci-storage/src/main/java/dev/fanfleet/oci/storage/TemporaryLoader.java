package dev.fanfleet.oci.storage;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.text.Invisible;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.core.internal.value.ValueStyle;
import dev.fanfleet.oci.storage.internal.cloud.DefinedTags;
import dev.fanfleet.oci.storage.internal.cloud.Ocid;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.immutables.value.Value;

/**
 * A VM that is launched for one load, and terminated however the load ends. If the JVM
 * dies first, running the load again, deleting the dataset or a {@linkplain SweepPlan#withLoaders sweep} terminates it.
 *
 * <p>Its host key is new, so {@code nodeShells} must accept new keys. Immutable.
 */
@Value.Immutable
@ValueStyle
public abstract class TemporaryLoader extends Loader {
    /** OCI's limit for a VNIC. */
    private static final int MOST_SECURITY_GROUPS = 5;

    TemporaryLoader() {}

    /** The OCID of a Linux image that fits the shape. */
    public abstract String image();

    /** The OCID of a subnet that this machine can reach by SSH. */
    public abstract String subnet();

    /** The public key that may log in, as a line of {@code authorized_keys}. */
    public abstract String sshPublicKey();

    /** The shape. {@code VM.Standard.E4.Flex} by default. */
    @Value.Default
    public String shape() {
        return "VM.Standard.E4.Flex";
    }

    /** The OCPUs of a flexible shape; 2 by default. Each brings about 120 MB/s. */
    public abstract OptionalInt ocpus();

    /** The memory of a flexible shape; 4 GiB for each OCPU by default. */
    public abstract Optional<Size> memory();

    /** Whether the VM gets a public address. By default it does not. */
    @Value.Default
    public boolean publicIp() {
        return false;
    }

    /** The OCID of the VM's compartment; by default the volume's. */
    public abstract Optional<String> compartment();

    /** The OCIDs of the network security groups that the VM joins. */
    public abstract List<String> networkSecurityGroups();

    /** Defined tags of the VM and its VNIC, by {@code Namespace.Key}. */
    public abstract Map<String, String> definedTags();

    /** Whether version 1 of the instance metadata service stays open. By default it does not. */
    @Value.Default
    public boolean legacyMetadataEndpoints() {
        return false;
    }

    /** A builder that starts from this loader. */
    public Builder toBuilder() {
        Builder builder = new Builder();
        builder.values.from(this);
        return builder;
    }

    /** The shape. */
    @Override
    public String toString() {
        return "a temporary " + shape();
    }

    boolean flexible() {
        return shape().endsWith(".Flex");
    }

    @Value.Check
    void check() {
        Ocid.require("image", "image", image());
        Ocid.require("subnet", "subnet", subnet());
        compartment().ifPresent(id -> Ocid.require("compartment", "compartment", id));
        networkSecurityGroups().forEach(id -> Ocid.require("networkSecurityGroups", "networksecuritygroup", id));
        Require.between(
                "the number of networkSecurityGroups", networkSecurityGroups().size(), 0, MOST_SECURITY_GROUPS);
        DefinedTags.check("definedTags", definedTags());
        if (!sshPublicKey().matches("(ssh|ecdsa|sk)-\\S+ \\S.*")) {
            // Not shown: a common mistake is to pass the private key.
            throw new InvalidValueException(
                    "sshPublicKey must be the one line of a .pub file, as \"ssh-ed25519 AAAA...\"");
        }
        Require.name("shape", shape());
        Require.that(
                flexible() || (ocpus().isEmpty() && memory().isEmpty()),
                "shape",
                shape(),
                "must be a Flex shape for ocpus or memory to be set");
        ocpus().ifPresent(count -> Require.positive("ocpus", count));
        memory().ifPresent(size -> Require.that(size.toGibibytes() >= 1, "memory", size, "must be at least 1 GiB"));
    }

    /** Builds a {@link TemporaryLoader}. Get one from {@link Loader#temporary()}. Not thread-safe. */
    public static final class Builder {
        private final ImmutableTemporaryLoader.Builder values = new ImmutableTemporaryLoader.Builder();

        Builder() {}

        /** Sets the OCID of the image. Required. */
        public Builder image(String imageId) {
            values.image(imageId);
            return this;
        }

        /** Sets the OCID of the subnet. Required. */
        public Builder subnet(String subnetId) {
            values.subnet(subnetId);
            return this;
        }

        /** Sets the public key that may log in: the text of a {@code .pub} file. Required. */
        public Builder sshPublicKey(String key) {
            values.sshPublicKey(Invisible.strip(key));
            return this;
        }

        /** Sets the shape. {@code VM.Standard.E4.Flex} by default. */
        public Builder shape(String shape) {
            values.shape(shape);
            return this;
        }

        /** Sets the OCPUs of a flexible shape. 2 by default. */
        public Builder ocpus(int ocpus) {
            values.ocpus(ocpus);
            return this;
        }

        /** Sets the memory of a flexible shape. 4 GiB for each OCPU by default. */
        public Builder memory(Size memory) {
            values.memory(memory);
            return this;
        }

        /** Gives the VM a public address, which takes a public subnet. Off by default. */
        public Builder publicIp(boolean assign) {
            values.publicIp(assign);
            return this;
        }

        /**
         * Sets the OCID of the VM's compartment. The volume's by default. Give another to {@link
         * OciStorage.Builder#addCompartments} too, or deleting the dataset after a crash does not find the VM.
         */
        public Builder compartment(String compartmentId) {
            values.compartment(compartmentId);
            return this;
        }

        /** Appends network security groups for the VM to join, such as one that opens port 22. At most five. */
        public Builder addNetworkSecurityGroups(String... groupIds) {
            values.addNetworkSecurityGroups(groupIds);
            return this;
        }

        /** Sets a defined tag of the VM and its VNIC, named as {@code Operations.CostCenter}. */
        public Builder putDefinedTag(String name, String value) {
            values.putDefinedTags(name, value);
            return this;
        }

        /** Leaves version 1 of the instance metadata service open, for an old image or command. Off by default. */
        public Builder legacyMetadataEndpoints(boolean open) {
            values.legacyMetadataEndpoints(open);
            return this;
        }

        /**
         * Builds the description. Launches nothing.
         *
         * @throws InvalidValueException if a required value is missing or malformed
         */
        public TemporaryLoader build() {
            return values.build();
        }
    }
}
