package dev.fanfleet.oci.storage.internal.share.observe;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.text.Invisible;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.oci.storage.OciException;
import dev.fanfleet.oci.storage.internal.cloud.AddressCache;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the instances of a compartment by a scheduler's names for them. Every kind of name is compared, so that a host
 * which is one instance's display name and another's label is an error. The requests do not grow with the hosts.
 */
final class HostNames {
    private static final int MOST_NAMED = 5;

    private final Map<String, Set<Instance>> byName = new HashMap<>();
    private final List<OciException> refusals;

    HostNames(List<Instance> instances, AddressCache addresses) {
        for (Instance instance : instances) {
            Stream<String> inNetwork = instance.terminated() ? Stream.empty() : addresses.namesOf(instance).stream();
            Stream.concat(Stream.of(instance.id(), instance.name()), inNetwork)
                    .forEach(name -> byName.computeIfAbsent(key(name), any -> new LinkedHashSet<>())
                            .add(instance));
        }
        refusals = addresses.refusals();
        for (OciException refusal : refusals) {
            if (refusal.status() != 403 && refusal.status() != 404) {
                throw refusal;
            }
        }
    }

    /** The instance of each host, in the order given. */
    Map<String, Instance> find(NodeSource nodes) {
        Map<String, Instance> found = new LinkedHashMap<>();
        List<String> problems = new ArrayList<>();
        for (String host : nodes.ids()) {
            String name = nodes.mapping().map(mapping -> mapping.apply(host)).orElse(host);
            List<Instance> matches = matches(name);
            if (matches.size() == 1) {
                found.put(host, matches.get(0));
            } else {
                problems.add("The host " + MessageText.quoted(host)
                        + (name.equals(host) ? "" : ", mapped to " + MessageText.quoted(name) + ",")
                        + (matches.isEmpty() ? " matches no instance." : " matches " + several(matches) + "."));
            }
        }
        if (!problems.isEmpty()) {
            throw refusal(nodes.compartmentId(), problems);
        }
        return found;
    }

    /** A terminated instance counts only where no other has the name: it is then a node that has failed. */
    private List<Instance> matches(String name) {
        Set<Instance> all = byName.getOrDefault(key(name), Set.of());
        List<Instance> live = all.stream().filter(node -> !node.terminated()).toList();
        return live.isEmpty() ? all.stream().limit(1).toList() : live;
    }

    private InvalidValueException refusal(String compartmentId, List<String> problems) {
        int more = problems.size() - MOST_NAMED;
        return new InvalidValueException(problems.stream().limit(MOST_NAMED).collect(Collectors.joining(" "))
                + (more > 0 ? " The same goes for " + MessageText.count(more, "other host") + "." : "")
                + " Each host must be the display name, host name label or private address of one instance in "
                + compartmentId + ". Otherwise give the nodes a mapping, with mappedBy."
                + (refusals.isEmpty()
                        ? ""
                        : " Not all names could be compared. " + refusals.get(0).getMessage()));
    }

    private static String several(List<Instance> matches) {
        return MessageText.count(matches.size(), "instance") + ", such as " + matches.get(0) + " and " + matches.get(1);
    }

    /** A fully qualified name may end with a dot. */
    private static String key(String name) {
        String plain = Invisible.strip(name).toLowerCase(Locale.ROOT);
        return plain.endsWith(".") ? plain.substring(0, plain.length() - 1) : plain;
    }
}
