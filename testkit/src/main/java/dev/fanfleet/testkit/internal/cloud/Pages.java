package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.internal.wire.Call;
import dev.fanfleet.testkit.internal.wire.Json;
import dev.fanfleet.testkit.internal.wire.Refusal;
import dev.fanfleet.testkit.internal.wire.Response;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** Cuts one page out of a list. The token counts the candidates already passed, so a page costs only its own length. */
record Pages(Cloud cloud, Call call) {
    private static final int DEFAULT_LIMIT = 100;
    private static final int LARGEST_LIMIT = 1000;
    private static final String TOKEN_PREFIX = "page-";

    /** A page of resources as lists see them, which may be some time ago. */
    <T extends Resource> Response ofResources(List<T> candidates, Predicate<T> filter) {
        Instant asOf = cloud.now().minus(cloud.settings.listLag);
        Optional<String> wantedState = call.query("lifecycleState");
        return cut(
                sorted(candidates),
                resource -> resource.stateAt(asOf)
                        .filter(state -> cloud.isRemembered(resource)
                                && filter.test(resource)
                                && call.admits("availabilityDomain", resource.domain)
                                && call.admits("displayName", resource.displayName)
                                && (resource instanceof Attachment
                                        || wantedState
                                                .map(state::equalsIgnoreCase)
                                                .orElse(true)))
                        .map(resource::write));
    }

    <T> Response of(List<T> candidates, Function<T, Optional<Json>> view) {
        return cut(candidates, view.andThen(item -> item.map(Json::toString)));
    }

    private <T> Response cut(List<T> candidates, Function<T, Optional<String>> view) {
        int limit = Math.min(limit(), cloud.settings.pageLimit);
        int next = call.query("page").map(Pages::position).orElse(0);
        List<String> items = new ArrayList<>();
        while (next < candidates.size() && items.size() < limit) {
            view.apply(candidates.get(next++)).ifPresent(items::add);
        }
        Response page = Response.ok("[" + String.join(",", items) + "]");
        return next < candidates.size() ? page.with("opc-next-page", TOKEN_PREFIX + next) : page;
    }

    /** A page with nothing on it, which leads to the one that was asked for. */
    static Response empty(Call call) {
        return Response.ok("[]").with("opc-next-page", call.query("page").orElse(TOKEN_PREFIX + 0));
    }

    private <T extends Resource> List<T> sorted(List<T> oldestFirst) {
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
            throw Refusal.invalid("limit must be from 1 to 1000");
        }
        return limit;
    }

    private static int position(String token) {
        if (!token.matches(TOKEN_PREFIX + "\\d{1,9}")) {
            throw Refusal.invalid("Invalid page token " + token);
        }
        return Integer.parseInt(token.substring(TOKEN_PREFIX.length()));
    }
}
