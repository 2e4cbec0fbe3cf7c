package dev.fanfleet.launch.preflight.internal.report;

import dev.fanfleet.launch.HostList;
import dev.fanfleet.launch.preflight.Finding;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Hosts with the same finding for one check. */
record FindingGroup(Finding example, List<String> hosts, String found, List<String> steps) {
    /** The most lines for one status of one check. Further variants, such as differing numbers, share the last line. */
    private static final int MOST_VARIANTS = 6;

    private static final int LONGEST_HOST_LIST = 40;

    /** The groups of one check's findings: the mildest status first, and within it the largest group. */
    static List<FindingGroup> of(List<Finding> findings) {
        return findings.stream()
                .collect(Collectors.groupingBy(Finding::status, TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .flatMap(FindingGroup::ofOneStatus)
                .toList();
    }

    private static Stream<FindingGroup> ofOneStatus(List<Finding> findings) {
        int most = FindingTable.isProblem(findings.get(0)) ? MOST_VARIANTS : 1;
        return largestGroups(findings, FindingGroup::variant, most).stream().map(FindingGroup::merge);
    }

    private static Object variant(Finding finding) {
        return List.of(finding.found(), finding.remedy(), finding.advice());
    }

    /** Groups the items by a key, largest group first. Past {@code most} groups, the last one takes all the rest. */
    static <T> List<List<T>> largestGroups(List<T> items, Function<T, Object> key, int most) {
        List<List<T>> groups = new ArrayList<>(items.stream()
                .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()))
                .values());
        groups.sort(Comparator.comparingInt(group -> -group.size()));
        int separate = Math.min(groups.size(), most) - 1;
        List<T> rest = groups.stream().skip(separate).flatMap(List::stream).toList();
        return Stream.concat(groups.stream().limit(separate), Stream.of(rest)).toList();
    }

    private static FindingGroup merge(List<Finding> findings) {
        Finding example = findings.get(0);
        boolean identical = findings.stream().map(FindingGroup::variant).allMatch(variant(example)::equals);
        boolean oneRemedy = findings.stream().map(FindingGroup::steps).allMatch(steps(example)::equals);
        return new FindingGroup(
                example,
                findings.stream().map(Finding::host).toList(),
                (identical ? "" : "varies, such as ") + example.found(),
                oneRemedy ? steps(example) : List.of("# Differs by host; see each one's remedy script."));
    }

    /** The compressed host list, truncated if it is too long for a table. */
    static String shortened(List<String> hosts) {
        String list = HostList.compress(hosts);
        if (list.length() <= LONGEST_HOST_LIST || hosts.size() == 1) {
            return list;
        }
        int comma = list.lastIndexOf(',', LONGEST_HOST_LIST);
        return list.substring(0, comma > 0 ? comma + 1 : LONGEST_HOST_LIST) + "...";
    }

    boolean isProblem() {
        return FindingTable.isProblem(example);
    }

    /** The commands and then the advice as a comment. */
    private static List<String> steps(Finding finding) {
        return Stream.concat(finding.remedy().stream(), finding.advice().map(advice -> "# " + advice).stream())
                .toList();
    }
}
