package dev.fanfleet.launch.preflight.internal.report;

import dev.fanfleet.launch.HostList;
import dev.fanfleet.launch.preflight.Finding;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Hosts with the same finding for one check. */
record Group(Finding example, List<String> hosts, String found, List<String> steps) {
    /** Past this many different findings of one status, as when each names a figure, the rest share a line. */
    private static final int MOST_VARIANTS = 6;

    private static final int LONGEST_HOST_LIST = 40;

    /** The groups of one check's findings: the mildest status first, and within it the largest group. */
    static List<Group> of(List<Finding> findings) {
        return findings.stream()
                .collect(Collectors.groupingBy(Finding::status, TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .flatMap(Group::ofOneStatus)
                .toList();
    }

    private static Stream<Group> ofOneStatus(List<Finding> findings) {
        List<List<Finding>> variants = findings.stream()
                .collect(Collectors.groupingBy(
                        finding -> List.of(finding.found(), finding.remedy(), finding.advice()),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values()
                .stream()
                .sorted(Comparator.comparingInt(variant -> -variant.size()))
                .toList();
        int apart = Math.min(variants.size(), Grid.isProblem(findings.get(0)) ? MOST_VARIANTS : 1) - 1;
        return Stream.concat(
                variants.subList(0, apart).stream().map(variant -> merge(List.of(variant))),
                Stream.of(merge(variants.subList(apart, variants.size()))));
    }

    private static Group merge(List<List<Finding>> variants) {
        Finding example = variants.get(0).get(0);
        List<String> hosts =
                variants.stream().flatMap(List::stream).map(Finding::host).toList();
        boolean oneRemedy =
                variants.stream().allMatch(variant -> steps(variant.get(0)).equals(steps(example)));
        return new Group(
                example,
                hosts,
                (variants.size() == 1 ? "" : "varies, such as ") + example.found(),
                oneRemedy ? steps(example) : List.of("# Differs by host; see each one's remedy script."));
    }

    /** The short form of the names, cut where it would swamp a table. */
    static String shortened(List<String> hosts) {
        String list = HostList.compress(hosts);
        if (list.length() <= LONGEST_HOST_LIST || hosts.size() == 1) {
            return list;
        }
        int comma = list.lastIndexOf(',', LONGEST_HOST_LIST);
        return list.substring(0, comma > 0 ? comma + 1 : LONGEST_HOST_LIST) + "...";
    }

    boolean isProblem() {
        return Grid.isProblem(example);
    }

    /** The commands and then the advice as a comment. */
    private static List<String> steps(Finding finding) {
        return Stream.concat(finding.remedy().stream(), finding.advice().map(advice -> "# " + advice).stream())
                .toList();
    }
}
