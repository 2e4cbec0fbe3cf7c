package dev.fanfleet.oci.storage;

import dev.fanfleet.core.internal.value.ValueStyle;
import dev.fanfleet.oci.storage.internal.cloud.Addresses;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import java.util.Optional;
import org.immutables.value.Value;

/** A compute instance, with what it takes to open a shell on it. Immutable. */
@Value.Immutable
@ValueStyle
public abstract class Node {
    Node() {}

    static Node of(Instance instance, Addresses addresses) {
        return new ImmutableNode.Builder()
                .id(instance.id())
                .name(instance.name())
                .shape(instance.shape())
                .privateIp(addresses.privateIp())
                .publicIp(Optional.ofNullable(addresses.publicIp()))
                .build();
    }

    /** The instance's OCID. */
    public abstract String id();

    /** The instance's display name, which need not be unique. */
    public abstract String name();

    /** The shape, such as {@code BM.GPU.H100.8}. */
    public abstract String shape();

    /** The private address of the primary network interface. */
    public abstract String privateIp();

    /** The public address of the primary network interface, if it has one. */
    public abstract Optional<String> publicIp();

    /** The name and the private address. */
    @Override
    public String toString() {
        return name() + " (" + privateIp() + ")";
    }
}
