package dev.fanfleet.launch.internal.search;

import dev.fanfleet.launch.internal.search.Trial.Outcome;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * What the trials so far show of each host, and which pairs to test next. A host is good once it has passed. It is bad once
 * it has failed with two good hosts, so that no single failure and no single bad path can blame it.
 */
public final class Evidence {
    private static final int PARTNERS_TO_DECIDE = 2;

    /** If no pair has passed by then, the threshold or the program is the likelier cause. */
    private static final int ROUNDS_WITHOUT_A_PASS = 3;

    private static final int MOST_ROUNDS = 6;

    private final List<String> hosts;
    private final Map<String, Integer> places = new HashMap<>();
    private final Map<String, List<Trial>> trialsByHost = new HashMap<>();
    private final Set<String> good = new HashSet<>();
    private int rounds;

    private Evidence(List<String> hosts) {
        this.hosts = hosts;
        hosts.forEach(host -> places.put(host, places.size()));
    }

    /** Tests rounds of pairs, in which no host appears twice, until no more can be learnt. */
    public static Evidence gather(List<String> hosts, Function<List<Pair>, List<Trial>> round) {
        Evidence evidence = new Evidence(hosts);
        for (List<Pair> pairs = evidence.nextPairs(); !pairs.isEmpty(); pairs = evidence.nextPairs()) {
            round.apply(pairs).forEach(evidence::add);
            evidence.rounds++;
        }
        return evidence;
    }

    public int rounds() {
        return rounds;
    }

    public List<String> good() {
        return hosts.stream().filter(good::contains).toList();
    }

    public List<String> bad() {
        return hosts.stream().filter(this::isBad).toList();
    }

    public List<String> undecided() {
        return hosts.stream()
                .filter(host -> !good.contains(host) && !isBad(host))
                .toList();
    }

    /** What happened in the host's last trial, or its last failed one. */
    public String reason(String host) {
        return trials(host).stream()
                .reduce((earlier, later) ->
                        earlier.outcome() == Outcome.FAILED && later.outcome() != Outcome.FAILED ? earlier : later)
                .map(trial -> "with " + trial.pair().partnerOf(host) + ": " + trial.reason())
                .orElse("it had no partner");
    }

    /** The failures of two hosts that each passed with another. */
    public List<Trial> unexplained() {
        return hosts.stream()
                .flatMap(host -> trials(host).stream())
                .filter(trial -> trial.outcome() == Outcome.FAILED
                        && good.containsAll(trial.pair().hosts()))
                .distinct()
                .toList();
    }

    private void add(Trial trial) {
        for (String host : trial.pair().hosts()) {
            trialsByHost.computeIfAbsent(host, unused -> new ArrayList<>()).add(trial);
            if (trial.outcome() == Outcome.PASSED) {
                good.add(host);
            }
        }
    }

    private List<Trial> trials(String host) {
        return trialsByHost.getOrDefault(host, List.of());
    }

    private boolean isBad(String host) {
        return !good.contains(host) && goodPartners(host, Outcome.FAILED) >= PARTNERS_TO_DECIDE;
    }

    private long goodPartners(String host, Outcome outcome) {
        return trials(host).stream()
                .filter(trial ->
                        trial.outcome() == outcome && good.contains(trial.pair().partnerOf(host)))
                .count();
    }

    /** Each suspect gets a good host that it has not met or, when those run out, another suspect. */
    private List<Pair> nextPairs() {
        if (rounds >= (good.isEmpty() ? ROUNDS_WITHOUT_A_PASS : MOST_ROUNDS)) {
            return List.of();
        }
        Set<String> partners = new LinkedHashSet<>(good());
        Set<String> suspects = new LinkedHashSet<>(undecided());
        suspects.removeIf(host -> goodPartners(host, Outcome.NOT_RUN) >= PARTNERS_TO_DECIDE);
        List<Pair> pairs = new ArrayList<>();
        for (String host : List.copyOf(suspects)) {
            if (suspects.remove(host)) {
                takeNewPartner(host, partners)
                        .or(() -> takeNewPartner(host, suspects))
                        .ifPresent(partner -> pairs.add(new Pair(host, partner)));
            }
        }
        return pairs;
    }

    /**
     * The nearest in the list, since a healthy host may miss the threshold with one that is many switches away. It may be
     * the first or last of its rack, so both sides get a turn.
     */
    private Optional<String> takeNewPartner(String host, Set<String> free) {
        Set<String> met =
                trials(host).stream().map(trial -> trial.pair().partnerOf(host)).collect(Collectors.toSet());
        Set<Boolean> sidesTried = met.stream()
                .filter(good::contains)
                .map(other -> offset(host, other) > 0)
                .collect(Collectors.toSet());
        Optional<String> partner = free.stream()
                .filter(other -> !met.contains(other))
                .min(Comparator.comparing((String other) -> sidesTried.contains(offset(host, other) > 0))
                        .thenComparingInt(other -> Math.abs(offset(host, other))));
        partner.ifPresent(free::remove);
        return partner;
    }

    private int offset(String from, String to) {
        return places.getOrDefault(to, 0) - places.getOrDefault(from, 0);
    }
}
