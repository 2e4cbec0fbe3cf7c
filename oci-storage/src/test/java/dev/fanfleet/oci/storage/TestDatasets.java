package dev.fanfleet.oci.storage;

import dev.fanfleet.oci.storage.internal.cloud.Volume;

/** Lets tests in other packages make a {@link Dataset} without a cloud. */
public final class TestDatasets {
    private TestDatasets() {}

    public static Dataset of(Volume volume) {
        return Dataset.of(volume);
    }
}
