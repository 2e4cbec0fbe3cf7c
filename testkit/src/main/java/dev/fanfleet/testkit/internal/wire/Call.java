package dev.fanfleet.testkit.internal.wire;

import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A request taken apart: the id in its path, if any, its query and its body. */
public final class Call {
    private final Request request;
    private final String id;
    private final Map<String, String> query;

    public Call(Request request, String id) {
        this.request = request;
        this.id = id;
        this.query = request.query();
    }

    public String id() {
        return id;
    }

    public Json body() {
        return Json.parse(request.body());
    }

    public Optional<String> header(String name) {
        return request.header(name);
    }

    public Optional<String> query(String name) {
        return Optional.ofNullable(query.get(name));
    }

    public String requiredQuery(String name) {
        return query(name).orElseThrow(() -> Refusal.missing(name));
    }

    /** Whether the query either leaves this filter out or gives it this value. */
    public boolean admits(String filter, @Nullable String value) {
        String wanted = query.get(filter);
        return wanted == null || wanted.equals(value);
    }
}
