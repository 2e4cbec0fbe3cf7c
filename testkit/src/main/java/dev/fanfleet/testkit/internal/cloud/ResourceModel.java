package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.internal.wire.JsonObject;
import dev.fanfleet.testkit.internal.wire.ParsedRequest;
import dev.fanfleet.testkit.internal.wire.Response;
import dev.fanfleet.testkit.internal.wire.ServiceError;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What volumes, attachments and instances have in common. */
public abstract class ResourceModel {
    /** The service always writes milliseconds. */
    static final DateTimeFormatter TIMESTAMP =
            new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

    private record StateChange(Instant time, String state) {}

    final String id;
    final String compartmentId;
    final String domain;
    String displayName;

    private final Instant created;
    private final List<StateChange> history = new ArrayList<>();
    private boolean preexisting;
    private int version;
    private @Nullable String written;

    ResourceModel(String id, String compartmentId, String domain, String state, Instant now) {
        this.id = id;
        this.compartmentId = compartmentId;
        this.domain = domain;
        this.displayName = id.substring(id.lastIndexOf('.') + 1);
        this.created = now;
        history.add(new StateChange(now, state));
    }

    public String id() {
        return id;
    }

    public String state() {
        return history.get(history.size() - 1).state();
    }

    public boolean isAlive() {
        return !is("TERMINATED") && !is("DETACHED");
    }

    /** Whether the test set it up, as opposed to a request having made it. */
    public boolean isPreexisting() {
        return preexisting;
    }

    /** Whether the id is this resource's, or that of a resource or compartment that it belongs to. */
    public boolean concerns(String other) {
        return id.equals(other) || compartmentId.equals(other);
    }

    /** The answer to a GET. */
    public Response toResponse() {
        return Response.ok(write(state())).with("etag", etag());
    }

    /** Its JSON, plus any fields that only a test can read. */
    public JsonObject snapshot() {
        return toJson();
    }

    JsonObject toJson() {
        return commonJson();
    }

    final JsonObject commonJson() {
        return new JsonObject()
                .put("id", id)
                .put("compartmentId", compartmentId)
                .put("availabilityDomain", domain)
                .put("displayName", displayName)
                .put("lifecycleState", state())
                .put("timeCreated", TIMESTAMP.format(created));
    }

    boolean is(String state) {
        return state().equals(state);
    }

    void enter(String state, Instant now) {
        history.add(new StateChange(now, state));
        touch();
    }

    /** Marks it as set up by the test. It has then always had its present state, so list lag does not affect it. */
    void markPreexisting() {
        StateChange present = new StateChange(Instant.MIN, state());
        history.clear();
        history.add(present);
        preexisting = true;
    }

    /** Empty if it did not exist yet. */
    Optional<String> stateAt(Instant time) {
        for (int i = history.size() - 1; i >= 0; i--) {
            if (!history.get(i).time().isAfter(time)) {
                return Optional.of(history.get(i).state());
            }
        }
        return Optional.empty();
    }

    /** Its JSON with this state. The text is cached until the next change, because clients poll long lists. */
    String write(String shownState) {
        if (!is(shownState)) {
            return toJson().put("lifecycleState", shownState).toString();
        }
        if (written == null) {
            written = toJson().toString();
        }
        return written;
    }

    /** Updates the etag and drops the cached JSON. Call it after every change that a client could see. */
    void touch() {
        version++;
        written = null;
    }

    void requireState(String... allowed) {
        if (!List.of(allowed).contains(state())) {
            throw ServiceError.incorrectState(id + " is " + state() + ", but must be " + String.join(" or ", allowed));
        }
    }

    void requireMatch(ParsedRequest call) {
        if (!call.request().header("if-match").map(etag()::equals).orElse(true)) {
            throw new ServiceError(412, "NoEtagMatch", "The etag of " + id + " does not match");
        }
    }

    private String etag() {
        return Integer.toHexString(id.hashCode()) + "-" + version;
    }
}
