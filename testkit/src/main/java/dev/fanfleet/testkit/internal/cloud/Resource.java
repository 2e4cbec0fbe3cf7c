package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.internal.wire.Call;
import dev.fanfleet.testkit.internal.wire.Json;
import dev.fanfleet.testkit.internal.wire.Refusal;
import dev.fanfleet.testkit.internal.wire.Response;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What volumes, attachments and instances have in common. */
public abstract class Resource {
    private record Step(Instant time, String state) {}

    final String id;
    final String compartmentId;
    final String domain;
    String displayName;

    private final Instant created;
    private final List<Step> history = new ArrayList<>();
    private boolean arranged;
    private int version;
    private @Nullable String written;

    Resource(String id, String compartmentId, String domain, String state, Instant now) {
        this.id = id;
        this.compartmentId = compartmentId;
        this.domain = domain;
        this.displayName = id.substring(id.lastIndexOf('.') + 1);
        this.created = now;
        history.add(new Step(now, state));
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
    public boolean isArranged() {
        return arranged;
    }

    /** Whether this is the resource named, or hangs on it. */
    public boolean concerns(String other) {
        return id.equals(other) || compartmentId.equals(other);
    }

    /** The answer to a GET. */
    public Response toResponse() {
        return Response.ok(write(state())).with("etag", etag());
    }

    /** Everything that a test may ask about it. */
    public Json snapshot() {
        return toJson();
    }

    Json toJson() {
        return commonJson();
    }

    final Json commonJson() {
        return new Json()
                .put("id", id)
                .put("compartmentId", compartmentId)
                .put("availabilityDomain", domain)
                .put("displayName", displayName)
                .put("lifecycleState", state())
                .put("timeCreated", Timestamps.format(created));
    }

    boolean is(String state) {
        return state().equals(state);
    }

    void enter(String state, Instant now) {
        history.add(new Step(now, state));
        touch();
    }

    /** Marks it as having been in its present state all along, so that no list lags behind it. */
    void markArranged() {
        Step present = new Step(Instant.MIN, state());
        history.clear();
        history.add(present);
        arranged = true;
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

    /** Its JSON, showing this state. Kept between changes, since clients poll long lists in which little has moved. */
    String write(String shownState) {
        if (!is(shownState)) {
            return toJson().put("lifecycleState", shownState).toString();
        }
        if (written == null) {
            written = toJson().toString();
        }
        return written;
    }

    /** Must follow every change that a client could see. */
    void touch() {
        version++;
        written = null;
    }

    void requireState(String... allowed) {
        if (!List.of(allowed).contains(state())) {
            throw Refusal.incorrectState(id + " is " + state() + ", but must be " + String.join(" or ", allowed));
        }
    }

    void requireMatch(Call call) {
        if (!call.header("if-match").map(etag()::equals).orElse(true)) {
            throw new Refusal(412, "NoEtagMatch", "The etag of " + id + " does not match");
        }
    }

    private String etag() {
        return Integer.toHexString(id.hashCode()) + "-" + version;
    }
}
