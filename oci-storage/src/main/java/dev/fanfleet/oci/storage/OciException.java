package dev.fanfleet.oci.storage;

import dev.fanfleet.core.FanfleetException;
import org.jspecify.annotations.Nullable;

/**
 * OCI refused a request, or never answered a read. The message has the service's own words, the request id, and the
 * limit or IAM statement to look at.
 */
public final class OciException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    private final int status;
    private final String code;
    private final String requestId;

    /** Creates an error; {@code code} and {@code requestId} are empty where the service gave none. */
    public OciException(String message, int status, String code, String requestId, @Nullable Throwable cause) {
        super(message, cause);
        this.status = status;
        this.code = code;
        this.requestId = requestId;
    }

    /** The HTTP status, or 0 if no answer came. A 404 means that the resource is gone or that it is forbidden. */
    public int status() {
        return status;
    }

    /** The service's error code, such as {@code LimitExceeded}; empty if there is none. */
    public String code() {
        return code;
    }

    /** The {@code opc-request-id}, which Oracle's support asks for; empty if there is none. */
    public String requestId() {
        return requestId;
    }
}
