package dev.fanfleet.json;

import dev.fanfleet.json.internal.mapper.JsonText;
import dev.fanfleet.json.internal.types.StorageTypes;
import dev.fanfleet.oci.storage.OciStorage;
import java.util.Optional;

/**
 * Reads descriptions that need an {@link OciStorage}: those that name a dataset by its OCID, which is looked up, and runs
 * with datasets, each of which becomes a {@linkplain OciStorage#supply supply}. Needs {@code fanfleet-oci-storage}.
 */
public final class OciJson {
    private OciJson() {}

    /** As {@link Json#read}. A request that fails throws its own error. */
    public static <T> T read(String text, Class<T> type, OciStorage oci) {
        return new JsonText(module(oci)).read(text, type);
    }

    /** A module to register in place of a plain {@link FanfleetModule}, or after it. The storage is borrowed. */
    public static FanfleetModule module(OciStorage oci) {
        return new FanfleetModule("fanfleet-oci", new StorageTypes(Optional.of(oci)).withOthers());
    }
}
