package dev.fanfleet.testkit;

import dev.fanfleet.core.internal.value.ValueStyle;
import dev.fanfleet.testkit.internal.cloud.Tenancy;
import java.util.Optional;
import java.util.OptionalInt;
import org.immutables.value.Value;

/** An instance to add to the {@link OciSimulator}. Immutable. */
@Value.Immutable
@ValueStyle
public abstract class InstanceSpec {
    InstanceSpec() {}

    /** Starts a description; nothing is required. */
    public static Builder builder() {
        return new Builder();
    }

    /** The display name, if one is set. */
    public abstract Optional<String> name();

    /** The shape. */
    @Value.Default
    public String shape() {
        return "VM.GPU.A10.2";
    }

    /** The compartment's id. */
    @Value.Default
    public String compartment() {
        return Tenancy.COMPARTMENT;
    }

    /** The availability domain. */
    @Value.Default
    public String availabilityDomain() {
        return Tenancy.DOMAINS.get(0);
    }

    /** The address of the primary VNIC, if one is set. */
    public abstract Optional<String> privateIp();

    /** The host name label of the primary VNIC, if it has one. */
    public abstract Optional<String> hostnameLabel();

    /** The public address of the primary VNIC, if it has one. */
    public abstract Optional<String> publicIp();

    /** The number of OCPUs, if one is set. */
    public abstract OptionalInt ocpus();

    /** Whether the VM was launched with encryption in transit. */
    @Value.Default
    public boolean encryptionInTransit() {
        return false;
    }

    /** Whether the image has the {@code /dev/oracleoci} paths. */
    @Value.Default
    public boolean consistentDevicePaths() {
        return true;
    }

    /** Whether the image is capable of multipath, if the shape is. */
    @Value.Default
    public boolean multipath() {
        return true;
    }

    /** Whether the agent's Block Volume Management plugin runs. */
    @Value.Default
    public boolean blockVolumePlugin() {
        return true;
    }

    /** A builder that starts from this description. */
    public Builder toBuilder() {
        Builder builder = new Builder();
        builder.values.from(this);
        return builder;
    }

    /** Builds the description. Not thread-safe. */
    public static final class Builder {
        private final ImmutableInstanceSpec.Builder values = new ImmutableInstanceSpec.Builder();

        private Builder() {}

        /** Sets the display name. By default instances are called {@code node-1}, {@code node-2} and so on. */
        public Builder name(String name) {
            values.name(name);
            return this;
        }

        /** Sets the shape. One that starts with {@code BM.} is bare metal. The default is {@code VM.GPU.A10.2}. */
        public Builder shape(String shape) {
            values.shape(shape);
            return this;
        }

        /** Sets the compartment's id. The default is {@link OciSimulator#compartmentId()}. */
        public Builder compartment(String compartment) {
            values.compartment(compartment);
            return this;
        }

        /** Sets the availability domain. The default is {@link OciSimulator#availabilityDomain()}. */
        public Builder availabilityDomain(String availabilityDomain) {
            values.availabilityDomain(availabilityDomain);
            return this;
        }

        /** Sets the address of the primary VNIC. By default each instance has its own loopback address. */
        public Builder privateIp(String privateIp) {
            values.privateIp(privateIp);
            return this;
        }

        /**
         * Gives the primary VNIC a host name label, which is unique in its subnet. The subnets' domains are {@code
         * private.vcn.oraclevcn.com} and {@code public.vcn.oraclevcn.com}. By default it has none.
         */
        public Builder hostnameLabel(String hostnameLabel) {
            values.hostnameLabel(hostnameLabel);
            return this;
        }

        /** Gives the primary VNIC a public address, which puts it in a public subnet. By default it has none. */
        public Builder publicIp(String publicIp) {
            values.publicIp(publicIp);
            return this;
        }

        /** Sets the OCPUs of a flexible shape, each of which brings 1 Gbps. A VM with fewer than 16 has no multipath. */
        public Builder ocpus(int ocpus) {
            values.ocpus(ocpus);
            return this;
        }

        /** Sets whether the VM was launched with encryption in transit. The default is false. */
        public Builder encryptionInTransit(boolean encryptionInTransit) {
            values.encryptionInTransit(encryptionInTransit);
            return this;
        }

        /** Sets whether the image has the {@code /dev/oracleoci} paths. The default is true. */
        public Builder consistentDevicePaths(boolean consistentDevicePaths) {
            values.consistentDevicePaths(consistentDevicePaths);
            return this;
        }

        /** Sets whether the image is capable of multipath; the smallest GPU VMs never are. The default is true. */
        public Builder multipath(boolean multipath) {
            values.multipath(multipath);
            return this;
        }

        /** Sets whether the agent's Block Volume Management plugin runs. The default is true. */
        public Builder blockVolumePlugin(boolean blockVolumePlugin) {
            values.blockVolumePlugin(blockVolumePlugin);
            return this;
        }

        /** Builds the description. The simulator applies the service's rules when it is added. */
        public InstanceSpec build() {
            return values.build();
        }
    }
}
