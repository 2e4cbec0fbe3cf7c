package dev.fanfleet.oci.storage;

/** What to do with the volume of a running node on which it cannot be unmounted, because no shell can reach it. */
public enum UnreachableNodes {
    /** Leave it attached, and report it. */
    KEEP,
    /** Detach it without unmounting. Whatever still reads it gets I/O errors. */
    DETACH;

    boolean detaches() {
        return this == DETACH;
    }
}
