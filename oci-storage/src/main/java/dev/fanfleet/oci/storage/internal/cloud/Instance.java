package dev.fanfleet.oci.storage.internal.cloud;

import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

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
        Map<String, String> tags,
        Hardware hardware) {
    /**
     * What limits an instance's storage, as far as OCI says.
     *
     * @param blockVolumePlugin whether the Oracle Cloud Agent's Block Volume Management plugin is switched on
     */
    public record Hardware(OptionalDouble ocpus, OptionalDouble networkGbps, Optional<Boolean> blockVolumePlugin) {
        public static final Hardware UNKNOWN =
                new Hardware(OptionalDouble.empty(), OptionalDouble.empty(), Optional.empty());
    }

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
