package dev.fanfleet.oci.storage.internal.host;

import java.time.Duration;

/**
 * A file on a node that keeps one process from mounting a disk that another has unmounted and is about to detach. OCI has
 * no lock that could do this. A stored format: see {@code docs/multiattach.md}.
 *
 * <p>Unmounting writes the mark, and the detach is sent within {@link #SEND_WITHIN} or the disk is unmounted again. A mount
 * refuses a marked disk. If OCI still reports it attached once the mark is {@link #LIFETIME} old, the detach was given
 * up, and a mount that names the mark removes it.
 */
public final class DetachMark {
    public static final Duration SEND_WITHIN = Duration.ofSeconds(10);

    /** The time beyond {@link #SEND_WITHIN} is for a slow process and a slow request. */
    static final Duration LIFETIME = Duration.ofSeconds(30);

    private DetachMark() {}

    static String file(String attachmentId) {
        return "/run/fanfleet/detaching-1/" + attachmentId;
    }
}
