package dev.fanfleet.launch.preflight.internal.report;

import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.launch.preflight.Finding;
import dev.fanfleet.launch.preflight.Status;
import dev.fanfleet.launch.preflight.internal.engine.CheckedHost;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** All findings: a row for each check, the first being reachability, with the hosts in one order in every row. */
public record FindingTable(List<List<Finding>> rows) {
    public static boolean isProblem(Finding finding) {
        return finding.status().compareTo(Status.WARN) >= 0;
    }

    public Stream<Finding> findings() {
        return rows.stream().flatMap(List::stream);
    }

    public List<String> hosts() {
        return rows.get(0).stream().map(Finding::host).toList();
    }

    public List<Finding> ofHost(int index) {
        return rows.stream().map(row -> row.get(index)).toList();
    }

    public boolean passed() {
        return hostsNotReady().isEmpty();
    }

    public List<String> hostsNotReady() {
        List<String> hosts = hosts();
        return IntStream.range(0, hosts.size())
                .filter(index -> worstOfHost(index).compareTo(Status.WARN) > 0)
                .mapToObj(hosts::get)
                .toList();
    }

    Status worstOfHost(int index) {
        return Collections.max(ofHost(index).stream().map(Finding::status).toList());
    }

    /** "Preflight failed: 12 checks on 64 hosts; 62 ready, 2 failed". */
    String headline() {
        Map<String, Long> counts = IntStream.range(0, rows.get(0).size())
                .mapToObj(this::worstOfHost)
                .sorted()
                .collect(Collectors.groupingBy(FindingTable::condition, LinkedHashMap::new, Collectors.counting()));
        return "Preflight " + (passed() ? "passed: " : "failed: ") + MessageText.count(rows.size(), "check") + " on "
                + MessageText.count(rows.get(0).size(), "host") + "; "
                + counts.entrySet().stream()
                        .map(count -> String.format(Locale.ROOT, "%,d %s", count.getValue(), count.getKey()))
                        .collect(Collectors.joining(", "));
    }

    private static String condition(Status worst) {
        return switch (worst) {
            case NOT_APPLICABLE, PASS -> "ready";
            case WARN -> "with warnings";
            case COULD_NOT_CHECK -> "not fully checked";
            case FAIL -> "not ready";
        };
    }

    /** The groups of each check. An unreachable host appears only under "reachable", not under every check. */
    List<List<FindingGroup>> groups() {
        return rows.stream()
                .map(row -> FindingGroup.of(
                        row.stream().filter(FindingTable::isReported).toList()))
                .toList();
    }

    static boolean isReported(Finding finding) {
        return finding.status() != Status.COULD_NOT_CHECK || !finding.found().equals(CheckedHost.SILENT);
    }
}
