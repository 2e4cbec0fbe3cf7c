package dev.fanfleet.testkit.internal.wire;

import java.util.HashMap;
import java.util.Map;

/** An answer. Header names are in lower case. */
public record Response(int status, Map<String, String> headers, String body) {
    /** No answer at all: the connection was dropped. */
    public static final Response LOST = new Response(0, Map.of(), "");

    public static final Response NO_CONTENT = new Response(204, Map.of(), "");

    public static Response ok(String body) {
        return new Response(200, Map.of(), body);
    }

    public boolean isLost() {
        return status == 0;
    }

    public Response with(String header, String value) {
        Map<String, String> all = new HashMap<>(headers);
        all.put(header, value);
        return new Response(status, all, body);
    }
}
