package dev.fanfleet.testkit.internal.wire;

import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A request with the resource id from its path (or an empty string) and its decoded query. */
public record ParsedRequest(Request request, String id, Map<String, String> query) {
    public JsonObject body() {
        return JsonObject.parse(request.body());
    }

    public Optional<String> query(String name) {
        return Optional.ofNullable(query.get(name));
    }

    public String requiredQuery(String name) {
        return query(name).orElseThrow(() -> ServiceError.missing(name));
    }

    /** Whether the query either leaves this filter out or gives it this value. */
    public boolean matches(String filter, @Nullable String value) {
        String wanted = query.get(filter);
        return wanted == null || wanted.equals(value);
    }
}
