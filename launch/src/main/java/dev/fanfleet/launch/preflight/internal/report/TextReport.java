package dev.fanfleet.launch.preflight.internal.report;

import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.text.Table;
import dev.fanfleet.launch.preflight.Finding;
import dev.fanfleet.launch.preflight.Status;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;

/** A report for a terminal. */
public final class TextReport {
    private TextReport() {}

    public static String of(FindingTable results) {
        return of(results, group -> true);
    }

    public static String problemsOf(FindingTable results) {
        return of(results, FindingGroup::isProblem);
    }

    private static String of(FindingTable results, Predicate<FindingGroup> shown) {
        Table table = new Table("Check", "Result", "Hosts", "Found");
        StringBuilder remedies = new StringBuilder();
        for (List<FindingGroup> row : results.groups()) {
            List<FindingGroup> groups = row.stream().filter(shown).toList();
            for (int i = 0; i < groups.size(); i++) {
                FindingGroup group = groups.get(i);
                Finding finding = group.example();
                String hosts = hosts(group.hosts());
                boolean serious = finding.status().compareTo(Status.WARN) > 0;
                table.row(
                        i == 0 ? finding.check() : "",
                        serious ? finding.status().toString().toUpperCase(Locale.ROOT) : finding.status(),
                        hosts,
                        group.found() + (group.isProblem() ? " (wanted: " + finding.wanted() + ")" : ""));
                if (group.isProblem() && !group.steps().isEmpty()) {
                    remedies.append("\n  " + finding.check() + " on " + hosts + ":");
                    group.steps().stream().flatMap(String::lines).forEach(line -> remedies.append("\n    " + line));
                }
            }
        }
        return results.headline() + "\n\n" + table + (remedies.isEmpty() ? "" : "\n\nTo fix, as root:" + remedies);
    }

    private static String hosts(List<String> names) {
        String list = FindingGroup.shortened(names);
        return list.endsWith("...") ? list + " (" + MessageText.count(names.size(), "host") + ")" : list;
    }
}
