package dev.fanfleet.oci.storage.internal.cloud;

import org.jspecify.annotations.Nullable;

/** The addresses of an instance's primary network interface. */
public record Addresses(String privateIp, @Nullable String publicIp) {}
