package dev.fanfleet.testkit.internal.wire;

import java.util.Map;

/** An error answer of the service. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int status;
    private final String code;

    public Refusal(int status, String code, String message) {
        super(message, null, false, false);
        this.status = status;
        this.code = code;
    }

    public static Refusal invalid(String message) {
        return new Refusal(400, "InvalidParameter", message);
    }

    public static Refusal missing(String name) {
        return new Refusal(400, "MissingParameter", name + " is required");
    }

    public static Refusal notFound(String what) {
        return new Refusal(404, "NotAuthorizedOrNotFound", "Authorization failed or resource not found: " + what);
    }

    public static Refusal conflict(String message) {
        return new Refusal(409, "Conflict", message);
    }

    public static Refusal incorrectState(String message) {
        return new Refusal(409, "IncorrectState", message);
    }

    public static Refusal unsupported(String what) {
        return new Refusal(501, "MethodNotImplemented", "The simulator does not support " + what);
    }

    public Response toResponse() {
        String body = new Json().put("code", code).put("message", getMessage()).toString();
        return new Response(status, Map.of(), body);
    }
}
