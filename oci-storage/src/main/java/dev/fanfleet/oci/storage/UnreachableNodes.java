package dev.fanfleet.oci.storage;

/** What to do with the volume of a running node on which it cannot be unmounted, as no shell gets there. */
public enum UnreachableNodes {
    /** Leave it attached, and report it. */
    KEEP,
    /** Detach it unseen. Whatever still reads it gets I/O errors. */
    DETACH;

    boolean detaches() {
        return this == DETACH;
    }
}
