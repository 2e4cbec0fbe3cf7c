package dev.fanfleet.accelerators.internal.view;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Link;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;

/** Groups a host's cards for drawing, so that every pair of cards in a group has the same link. */
final class LinkGroups {
    record LinkGroup(Link link, List<Integer> columns) {}

    private LinkGroups() {}

    /** Best links first. NODE and SYS links are left out, because the NUMA frames already show them. */
    static List<LinkGroup> of(Inventory inventory, List<Accelerator> cards) {
        List<LinkGroup> groups = new ArrayList<>();
        for (int one = 0; one < cards.size(); one++) {
            for (int other = one + 1; other < cards.size(); other++) {
                List<Integer> pair = List.of(one, other);
                if (groups.stream().noneMatch(group -> group.columns().containsAll(pair))) {
                    inventory
                            .link(cards.get(one), cards.get(other))
                            .filter(link -> link.compareTo(Link.NODE) > 0)
                            .ifPresent(link -> groups.add(grow(inventory, cards, link, pair)));
                }
            }
        }
        groups.sort(Comparator.comparing(LinkGroup::link).reversed());
        return groups;
    }

    private static LinkGroup grow(Inventory inventory, List<Accelerator> cards, Link link, List<Integer> pair) {
        TreeSet<Integer> columns = new TreeSet<>(pair);
        for (int column = 0; column < cards.size(); column++) {
            Accelerator card = cards.get(column);
            if (columns.stream()
                    .allMatch(member -> inventory.link(card, cards.get(member)).equals(Optional.of(link)))) {
                columns.add(column);
            }
        }
        return new LinkGroup(link, List.copyOf(columns));
    }
}
