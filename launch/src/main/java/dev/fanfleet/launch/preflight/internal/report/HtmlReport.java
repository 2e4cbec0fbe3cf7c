package dev.fanfleet.launch.preflight.internal.report;

import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.launch.HostList;
import dev.fanfleet.launch.preflight.Finding;
import dev.fanfleet.launch.preflight.Status;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A report for a notebook: a square for each host, the host-by-check grid, and the problems with their remedies. */
public final class HtmlReport {
    private static final int MOST_COLUMNS = 10;
    private static final int SQUARES_PER_LINE = 64;
    private static final int PITCH = 12;

    private static final String OPEN_SVG =
            "<svg role=\"img\" aria-label=\"Each host's worst result\" width=\"%1$d\" height=\"%2$d\" viewBox=\"0 0 %1$d %2$d\">";
    private static final String SQUARE =
            "<rect class=\"%s\" style=\"%s\" x=\"%d\" y=\"%d\" width=\"10\" height=\"10\" rx=\"2\"><title>%s</title></rect>";

    private HtmlReport() {}

    public static String of(FindingTable table) {
        return Html.card(table.headline(), squares(table) + matrix(table) + problems(table));
    }

    /** Draws a square for each host, which shows whether the bad hosts are adjacent, as those of one rack are. */
    private static String squares(FindingTable table) {
        List<String> hosts = table.hosts();
        if (hosts.size() <= MOST_COLUMNS) {
            return "";
        }
        int width = Math.min(hosts.size(), SQUARES_PER_LINE) * PITCH;
        int height = (hosts.size() + SQUARES_PER_LINE - 1) / SQUARES_PER_LINE * PITCH;
        StringBuilder svg = new StringBuilder(Html.format(OPEN_SVG, width, height));
        for (int i = 0; i < hosts.size(); i++) {
            Status worst = table.worstOfHost(i);
            String solid = switch (worst) {
                case NOT_APPLICABLE, PASS -> "stroke:none";
                case WARN -> "fill:var(--ff-warn)";
                case COULD_NOT_CHECK -> "fill:var(--ff-accent)";
                case FAIL -> "fill:var(--ff-bad)";
            };
            int x = i % SQUARES_PER_LINE * PITCH + 1;
            int y = i / SQUARES_PER_LINE * PITCH + 1;
            svg.append(Html.format(SQUARE, tone(worst), solid, x, y, hosts.get(i) + ": " + worst));
        }
        return svg + "</svg>";
    }

    private static String matrix(FindingTable table) {
        List<List<Integer>> columns = columns(table);
        List<String> hosts = table.hosts();
        StringBuilder html = new StringBuilder("<table><tr><th>Check</th>");
        for (List<Integer> column : columns) {
            html.append("<th>" + hosts(column.stream().map(hosts::get).toList()) + "</th>");
        }
        html.append("</tr>");
        for (List<Finding> row : table.rows()) {
            html.append("<tr>" + Html.element("td", "", row.get(0).check()));
            columns.forEach(
                    column -> html.append(cell(column.stream().map(row::get).toList())));
            html.append("</tr>");
        }
        return html + "</table>";
    }

    /** A column for each host if they fit, else for each pattern of results, with the rarest ones sharing the last. */
    private static List<List<Integer>> columns(FindingTable table) {
        List<Integer> hosts = IntStream.range(0, table.hosts().size()).boxed().toList();
        if (hosts.size() <= MOST_COLUMNS) {
            return hosts.stream().map(List::of).toList();
        }
        return FindingGroup.largestGroups(
                hosts, host -> table.ofHost(host).stream().map(Finding::status).toList(), MOST_COLUMNS);
    }

    private static String cell(List<Finding> findings) {
        Finding worst = Collections.max(findings, Comparator.comparing(Finding::status));
        long count = findings.stream()
                .filter(finding -> finding.status() == worst.status())
                .count();
        String word = switch (worst.status()) {
            case NOT_APPLICABLE -> "n/a";
            case COULD_NOT_CHECK -> "unchecked";
            default -> worst.status().toString();
        };
        return "<td class=\"" + tone(worst.status()) + "\" title=\"" + Html.escape(worst.host() + ": " + worst.found())
                + "\">" + (count == findings.size() ? "" : count + " ") + word + "</td>";
    }

    private static String problems(FindingTable table) {
        String rows = table.groups().stream()
                .flatMap(List::stream)
                .filter(FindingGroup::isProblem)
                .map(HtmlReport::problem)
                .collect(Collectors.joining());
        return rows.isEmpty()
                ? ""
                : "<table><tr><th>Problem</th><th>Hosts</th><th>Found</th><th>Wanted</th><th>Remedy</th></tr>" + rows
                        + "</table>";
    }

    private static String problem(FindingGroup group) {
        Finding example = group.example();
        String steps = String.join("\n", group.steps());
        return Html.format("<tr><td class=\"%s\">%s</td>", tone(example.status()), example.check())
                + "<td>" + hosts(group.hosts()) + "</td>"
                + Html.format(
                        "<td>%s</td><td>%s</td><td><pre>%s</pre></td></tr>", group.found(), example.wanted(), steps);
    }

    /** The host list. If it is shortened, a tooltip shows all of it. */
    private static String hosts(List<String> names) {
        String count =
                names.size() == 1 ? "" : Html.element("div", "ff-muted", MessageText.count(names.size(), "host"));
        return "<div style=\"max-width:11em\" title=\"" + Html.escape(HostList.compress(names)) + "\">"
                + Html.escape(FindingGroup.shortened(names)).replace(",", ",<wbr>") + "</div>" + count;
    }

    private static String tone(Status status) {
        return switch (status) {
            case NOT_APPLICABLE -> "ff-plain";
            case PASS -> "ff-good";
            case WARN -> "ff-warn";
            case COULD_NOT_CHECK -> "ff-accent";
            case FAIL -> "ff-bad";
        };
    }
}
