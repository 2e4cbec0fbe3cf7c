package dev.fanfleet.launch.internal.search;

import java.util.List;

/** Two hosts that are tested together. */
public record Pair(String one, String other) {
    public List<String> hosts() {
        return List.of(one, other);
    }

    String partnerOf(String host) {
        return host.equals(one) ? other : one;
    }
}
