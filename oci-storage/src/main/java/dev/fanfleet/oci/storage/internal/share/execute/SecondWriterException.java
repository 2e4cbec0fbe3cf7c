package dev.fanfleet.oci.storage.internal.share.execute;

import dev.fanfleet.core.FanfleetException;

/** Part of a share was removed by someone else while it was being applied. This fails the call, not just one node. */
public final class SecondWriterException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    /** {@code what} is a sentence without its full stop, such as "Volume x was deleted". */
    SecondWriterException(String what) {
        super(
                what + " while the share was being applied. The likely cause is a second writer: another process, or"
                        + " another OciStorage in this one, that releases, sweeps, applies or rolls back this share. Let it finish, then plan and apply again.");
    }
}
