package dev.fanfleet.oci.storage.internal.load;

/** Where a dataset's files come from. */
public interface ContentSource {
    /** The bytes that the files take on a volume at the least; 0 if that is not known before the loader is asked. */
    default long footprint() {
        return 0;
    }

    /** Puts the files on the volume, where an earlier run may have left some, and then {@linkplain WritableMount#finish finishes} it. */
    void fill(WritableMount mount);
}
