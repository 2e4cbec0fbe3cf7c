package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.internal.wire.JsonObject;
import dev.fanfleet.testkit.internal.wire.ParsedRequest;
import dev.fanfleet.testkit.internal.wire.Response;
import dev.fanfleet.testkit.internal.wire.ServiceError;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** Returns one page of a list. The page token is a position in the list, so earlier pages need not be scanned again. */
public record Paginator(CloudModel cloud, ParsedRequest call) {
    private static final int DEFAULT_LIMIT = 100;
    private static final int LARGEST_LIMIT = 1000;
    private static final String TOKEN_PREFIX = "page-";

    /** A page of resources, in the state that they had {@code listLag} ago. */
    <T extends ResourceModel> Response ofResources(List<T> candidates, Predicate<T> filter) {
        Instant asOf = cloud.now().minus(cloud.settings.listLag);
        return cut(
                sorted(candidates),
                resource -> resource.stateAt(asOf)
                        .filter(state ->
                                cloud.isVisible(resource) && filter.test(resource) && matchesQuery(resource, state))
                        .map(resource::write));
    }

    /** The service cannot filter attachments by state. */
    private boolean matchesQuery(ResourceModel resource, String state) {
        String wantedState = call.query("lifecycleState").orElse(state);
        return call.matches("availabilityDomain", resource.domain)
                && call.matches("displayName", resource.displayName)
                && (resource instanceof AttachmentModel || state.equalsIgnoreCase(wantedState));
    }

    <T> Response of(List<T> candidates, Predicate<T> filter, Function<T, JsonObject> view) {
        return cut(
                candidates, item -> Optional.of(item).filter(filter).map(view).map(JsonObject::toString));
    }

    private <T> Response cut(List<T> candidates, Function<T, Optional<String>> view) {
        int limit = Math.min(limit(), cloud.settings.pageLimit);
        int next = call.query("page").map(Paginator::position).orElse(0);
        List<String> items = new ArrayList<>();
        while (next < candidates.size() && items.size() < limit) {
            view.apply(candidates.get(next++)).ifPresent(items::add);
        }
        Response page = Response.ok("[" + String.join(",", items) + "]");
        return next < candidates.size() ? page.with("opc-next-page", TOKEN_PREFIX + next) : page;
    }

    /** An empty page, whose next-page token leads to the page that was asked for. */
    public static Response empty(ParsedRequest call) {
        return Response.ok("[]").with("opc-next-page", call.query("page").orElse(TOKEN_PREFIX + 0));
    }

    private <T extends ResourceModel> List<T> sorted(List<T> oldestFirst) {
        if (call.query("sortBy").isEmpty() && call.query("sortOrder").isEmpty()) {
            return oldestFirst;
        }
        boolean byName = call.query("sortBy").orElse("").equals("DISPLAYNAME");
        List<T> sorted = new ArrayList<>(oldestFirst);
        if (byName) {
            sorted.sort(Comparator.comparing(resource -> resource.displayName));
        }
        if (call.query("sortOrder").orElse(byName ? "ASC" : "DESC").equals("DESC")) {
            Collections.reverse(sorted);
        }
        return sorted;
    }

    private int limit() {
        int limit = call.query("limit")
                .map(text -> text.matches("\\d{1,4}") ? Integer.parseInt(text) : 0)
                .orElse(DEFAULT_LIMIT);
        if (limit < 1 || limit > LARGEST_LIMIT) {
            throw ServiceError.invalid("limit must be from 1 to 1000");
        }
        return limit;
    }

    private static int position(String token) {
        if (!token.matches(TOKEN_PREFIX + "\\d{1,9}")) {
            throw ServiceError.invalid("Invalid page token " + token);
        }
        return Integer.parseInt(token.substring(TOKEN_PREFIX.length()));
    }
}
