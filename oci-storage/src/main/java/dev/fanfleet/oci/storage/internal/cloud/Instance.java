package dev.fanfleet.oci.storage.internal.cloud;

import java.util.Map;

/** A compute instance as last seen. {@code state} is the service's word, in capitals. */
public record Instance(
        String id,
        String compartmentId,
        String availabilityDomain,
        String name,
        String shape,
        String state,
        boolean consistentDevicePaths,
        boolean encryptsInTransit,
        Map<String, String> tags) {

    public boolean running() {
        return state.equals("RUNNING");
    }

    public boolean terminated() {
        return state.equals("TERMINATING") || state.equals("TERMINATED");
    }

    /** No operating system runs, so nothing is mounted. */
    public boolean down() {
        return terminated() || state.equals("STOPPED");
    }

    public boolean bareMetal() {
        return shape.startsWith("BM.");
    }

    @Override
    public String toString() {
        return name + " (" + id + ")";
    }
}
