package dev.fanfleet.core.internal.text;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Rows of plain text under headings, laid out for a terminal or as HTML. */
public final class Table {
    private final List<List<String>> rows = new ArrayList<>();
    private final Set<Integer> rightAligned = new HashSet<>();
    private boolean hasHeadings = true;

    public Table(String... headings) {
        rows.add(List.of(headings));
    }

    /** Starts a table in which each row is a name and its value. */
    public static Table ofFacts(String name, String value) {
        Table facts = new Table(name, value);
        facts.hasHeadings = false;
        return facts;
    }

    public Table alignRight(Integer... columns) {
        rightAligned.addAll(List.of(columns));
        return this;
    }

    public Table row(Object... cells) {
        if (cells.length != rows.get(0).size()) {
            throw new IllegalArgumentException(Arrays.toString(cells) + " does not fit " + rows.get(0));
        }
        rows.add(Arrays.stream(cells).map(String::valueOf).toList());
        return this;
    }

    public String toHtml() {
        StringBuilder html = new StringBuilder("<table>");
        for (int row = 0; row < rows.size(); row++) {
            html.append("<tr>");
            for (int column = 0; column < rows.get(row).size(); column++) {
                String style = rightAligned.contains(column) ? "ff-number" : "";
                boolean heading = hasHeadings ? row == 0 : column == 0;
                html.append(
                        Html.element(heading ? "th" : "td", style, rows.get(row).get(column)));
            }
            html.append("</tr>");
        }
        return html + "</table>";
    }

    /** Aligned columns, without a closing line break. */
    @Override
    public String toString() {
        int[] widths = new int[rows.get(0).size()];
        rows.forEach(row -> Arrays.setAll(
                widths, column -> Math.max(widths[column], row.get(column).length())));
        return rows.stream().map(row -> line(row, widths)).collect(Collectors.joining("\n"));
    }

    private String line(List<String> row, int[] widths) {
        StringBuilder line = new StringBuilder();
        for (int column = 0; column < widths.length; column++) {
            String cell = row.get(column);
            String padding = " ".repeat(widths[column] - cell.length());
            line.append(rightAligned.contains(column) ? padding + cell : cell + padding)
                    .append("  ");
        }
        return line.toString().stripTrailing();
    }
}
