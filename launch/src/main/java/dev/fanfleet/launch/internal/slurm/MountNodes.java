package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.Mount;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.HostList;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.internal.task.RankLayout;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Finds the Slurm nodes that have a launch's mounts. A host may be a node's name, host name or address, in any case. */
public final class MountNodes {
    private final Set<String> nodes = new TreeSet<>();
    private final Map<String, Set<String>> nodesByAlias = new HashMap<>();

    /** The aliases that have a domain, by their first label. */
    private final Map<String, Set<String>> aliasesByLabel = new HashMap<>();

    private MountNodes(List<List<String>> aliasesOfNodes) {
        for (List<String> aliases : aliasesOfNodes) {
            nodes.add(aliases.get(0));
            aliases.stream().map(alias -> alias.toLowerCase(Locale.ROOT)).forEach(alias -> {
                nodesByAlias.computeIfAbsent(alias, unused -> new TreeSet<>()).add(aliases.get(0));
                firstLabel(alias)
                        .ifPresent(label -> aliasesByLabel
                                .computeIfAbsent(label, unused -> new TreeSet<>())
                                .add(alias));
            });
        }
    }

    /** The options for sbatch that keep the job on those nodes. None unless the launch asks for that. */
    public static List<String> options(SlurmClient client, Launch launch) {
        return launch.confineToMounts()
                ? new MountNodes(client.nodeAliases(launch.slurm())).confine(launch)
                : List.of();
    }

    /** Before Slurm 23.02 a job gets every node of {@code --nodelist}, so a choice takes {@code --exclude}. */
    private List<String> confine(Launch launch) {
        Set<String> allowed = new TreeSet<>(nodes);
        Set<String> unknown = new LinkedHashSet<>();
        for (Mount mount : launch.mounts()) {
            if (!mount.hosts().isEmpty()) {
                allowed.retainAll(nodesOf(mount, unknown));
            }
        }
        launch.slurm().excludedNodes().map(HostList::expand).ifPresent(hosts -> hosts.forEach(allowed::remove));
        if (allowed.size() < launch.nodes()) {
            throw tooFew(launch, allowed, unknown);
        }
        for (String node : launch.slurm().nodeList().map(HostList::expand).orElse(List.of())) {
            Require.that(
                    allowed.contains(node), "a node in nodeList", node, "must have the mounts, for confineToMounts");
        }
        if (allowed.size() == launch.nodes() && !RankLayout.followsGpus(launch)) {
            return List.of("--nodelist=" + HostList.compress(allowed));
        }
        List<String> others =
                nodes.stream().filter(node -> !allowed.contains(node)).toList();
        return others.isEmpty() ? List.of() : List.of("--exclude=" + HostList.compress(others));
    }

    private Set<String> nodesOf(Mount mount, Set<String> unknown) {
        Set<String> found = new TreeSet<>();
        for (String host : mount.hosts()) {
            nodesOf(host.toLowerCase(Locale.ROOT)).ifPresentOrElse(found::addAll, () -> unknown.add(host));
        }
        return found;
    }

    /** The domain may be missing on either side, unless the host could then be one of two. */
    private Optional<Set<String>> nodesOf(String host) {
        Set<String> longer = aliasesByLabel.getOrDefault(host, Set.of());
        return Optional.of(host)
                .filter(nodesByAlias::containsKey)
                .or(() -> firstLabel(host).filter(label -> !aliasesByLabel.containsKey(label)))
                .or(() -> longer.stream().findFirst().filter(only -> longer.size() == 1))
                .map(nodesByAlias::get);
    }

    /** Empty for a name without a domain, and for an address. */
    private static Optional<String> firstLabel(String host) {
        boolean hasDomain = host.contains(".") && !host.matches("[\\d.]+");
        return hasDomain ? Optional.of(host.substring(0, host.indexOf('.'))) : Optional.empty();
    }

    private static FanfleetException tooFew(Launch launch, Set<String> allowed, Set<String> unknown) {
        List<String> sentences = new ArrayList<>();
        sentences.add("The job " + MessageText.quoted(launch.name()) + " needs "
                + MessageText.count(launch.nodes(), "node") + ", but confineToMounts leaves it "
                + (allowed.isEmpty() ? "none" : MessageText.visible(HostList.compress(allowed))) + ".");
        if (!unknown.isEmpty()) {
            sentences.add("No single node of Slurm's has the name or address "
                    + MessageText.visible(String.join(", ", unknown))
                    + ". List the mount's hosts as sinfo names them.");
        }
        return new FanfleetException(String.join(" ", sentences));
    }
}
