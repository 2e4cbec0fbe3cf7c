package dev.fanfleet.oci.storage;

import dev.fanfleet.core.FanfleetException;
import java.util.List;

/**
 * A copy failed, for the reason in {@link #getCause()}. If OCI refused or spoilt it, what it had made is removed. After an outage
 * or at the time limit that stays, and is billed until the same call resumes it or {@link OciStorage#cancelCopy} removes it.
 */
public final class CopyFailedException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    private final String[] leftovers;

    private CopyFailedException(String name, FanfleetException cause, String outcome, List<String> leftovers) {
        super("The copy " + name + " failed: " + cause.getMessage() + "\n" + outcome, cause);
        this.leftovers = leftovers.toArray(String[]::new);
    }

    static CopyFailedException undone(String name, FanfleetException cause) {
        return new CopyFailedException(name, cause, "Nothing of it is left.", List.of());
    }

    static CopyFailedException resumable(String name, FanfleetException cause, List<String> made) {
        String ids = made.isEmpty() ? "" : " (" + String.join(", ", made) + ")";
        return new CopyFailedException(
                name,
                cause,
                "What it made may still be billed" + ids + ". Run the copy again to resume it, or call cancelCopy.",
                made);
    }

    /** The OCIDs of the volumes and backups that may be left. A request that got no answer may have made one more. */
    public List<String> leftovers() {
        return List.of(leftovers);
    }
}
