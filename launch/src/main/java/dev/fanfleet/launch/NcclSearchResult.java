package dev.fanfleet.launch;

import dev.fanfleet.core.Renderable;
import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.launch.internal.search.Evidence;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** What an {@link NcclSearch} found. Each host is good, bad or undecided, and lists keep the search's order. Immutable. */
public final class NcclSearchResult implements Renderable {
    private final List<String> good;
    private final List<String> bad;
    private final List<String> undecided;
    private final int rounds;
    private final List<String> problems;

    NcclSearchResult(Evidence evidence) {
        this.good = evidence.good();
        this.bad = evidence.bad();
        this.undecided = evidence.undecided();
        this.rounds = evidence.rounds();
        List<String> lines = new ArrayList<>();
        if (good.isEmpty()) {
            lines.add("No pair passed. Check the threshold, the program and the launch before suspecting the nodes.");
        }
        bad.forEach(host -> lines.add(host + " is bad; " + evidence.reason(host)));
        undecided.forEach(host -> lines.add(host + " is undecided; " + evidence.reason(host)));
        evidence.unexplained()
                .forEach(trial -> lines.add(String.join(" and ", trial.pair().hosts())
                        + " each passed with another, so the path between them may be bad: " + trial.reason()));
        this.problems = List.copyOf(lines);
    }

    /** The hosts that passed with some other host. */
    public List<String> goodHosts() {
        return good;
    }

    /** The hosts that never passed, and failed with two good ones. */
    public List<String> badHosts() {
        return bad;
    }

    /** The hosts whose jobs did not run, or for which there were too few good partners. They may be bad too. */
    public List<String> undecidedHosts() {
        return undecided;
    }

    /** The {@link #badHosts()} as {@link SlurmOptions.Builder#excludedNodes} takes them; empty if there are none. */
    public Optional<String> excludedNodes() {
        return bad.isEmpty() ? Optional.empty() : Optional.of(HostList.compress(bad));
    }

    /** How many rounds of jobs it took. */
    public int rounds() {
        return rounds;
    }

    /** A sentence for each host that is not good, and for each failure that no host explains. Empty if all is well. */
    public List<String> problems() {
        return problems;
    }

    @Override
    public String toHtml() {
        return Html.card(
                title(),
                problems.stream()
                        .map(problem -> Html.element("p", "ff-bad", problem))
                        .collect(Collectors.joining()));
    }

    /** The numbers of hosts, and a line for each problem. */
    @Override
    public String toString() {
        return title() + problems.stream().map(problem -> "\n  " + problem).collect(Collectors.joining());
    }

    private String title() {
        return "Fabric search: " + good.size() + " good, " + bad.size() + " bad and " + undecided.size()
                + " undecided after " + MessageText.count(rounds, "round");
    }
}
