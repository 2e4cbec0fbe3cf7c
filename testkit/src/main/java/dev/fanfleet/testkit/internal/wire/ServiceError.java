package dev.fanfleet.testkit.internal.wire;

import java.util.Map;

/** An error answer of the service. */
public final class ServiceError extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int status;
    private final String code;

    public ServiceError(int status, String code, String message) {
        super(message, null, false, false);
        this.status = status;
        this.code = code;
    }

    public static ServiceError invalid(String message) {
        return new ServiceError(400, "InvalidParameter", message);
    }

    public static ServiceError missing(String name) {
        return new ServiceError(400, "MissingParameter", name + " is required");
    }

    public static ServiceError notFound(String what) {
        return new ServiceError(404, "NotAuthorizedOrNotFound", "Authorization failed or resource not found: " + what);
    }

    public static ServiceError conflict(String message) {
        return new ServiceError(409, "Conflict", message);
    }

    public static ServiceError incorrectState(String message) {
        return new ServiceError(409, "IncorrectState", message);
    }

    public static ServiceError unsupported(String what) {
        return new ServiceError(501, "MethodNotImplemented", "The simulator does not support " + what);
    }

    public Response toResponse() {
        String body =
                new JsonObject().put("code", code).put("message", getMessage()).toString();
        return new Response(status, Map.of(), body);
    }
}
