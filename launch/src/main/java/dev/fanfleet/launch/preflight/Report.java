package dev.fanfleet.launch.preflight;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Renderable;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.preflight.internal.report.FindingTable;
import dev.fanfleet.launch.preflight.internal.report.HtmlReport;
import dev.fanfleet.launch.preflight.internal.report.RemedyScript;
import dev.fanfleet.launch.preflight.internal.report.TextReport;
import java.util.List;

/**
 * What a {@link Preflight} found: one {@link Finding} for each host and check. The first check is always {@code
 * reachable}, which fails for a host that was dead or hung.
 *
 * <p>Immutable.
 */
public final class Report implements Renderable {
    private final FindingTable table;

    Report(List<List<Finding>> byCheck) {
        this.table = new FindingTable(List.copyOf(byCheck));
    }

    /** Whether nothing failed and nothing was left unchecked. Warnings do not count. */
    public boolean passed() {
        return table.passed();
    }

    /**
     * This report, if it {@linkplain #passed() passed}.
     *
     * @throws PreflightFailedException if it did not
     */
    public Report requirePassed() {
        if (!passed()) {
            throw new PreflightFailedException(TextReport.problemsOf(table), table.hostsNotReady());
        }
        return this;
    }

    /** The hosts' names, in the order of their shells. */
    public List<String> hosts() {
        return table.hosts();
    }

    /** Every finding, passes too: check by check, and within a check host by host. */
    public List<Finding> findings() {
        return table.findings().toList();
    }

    /** The findings that failed, warned or could not be checked. */
    public List<Finding> problems() {
        return table.findings().filter(FindingTable::isProblem).toList();
    }

    /**
     * The remedies for one host as a POSIX shell script, for root to read and then run there. Fanfleet never runs it.
     * It is safe to run twice, and goes on after a remedy that fails. It prints the problems that need a person, and
     * exits with 0 only if there are none and every command succeeded.
     *
     * @throws InvalidValueException if the host is not one of {@link #hosts()}
     */
    public String remedyScript(String host) {
        int index = hosts().indexOf(host);
        Require.that(index >= 0, "host", host, "must be one of the report's hosts");
        return RemedyScript.of(host, table.ofHost(index));
    }

    /** The host-by-check grid, in which hosts with the same results share a column, and then the problems. */
    @Override
    public String toHtml() {
        return HtmlReport.of(table);
    }

    /** A table of the checks, in which hosts with the same finding share a line, and then the remedies. */
    @Override
    public String toString() {
        return TextReport.of(table);
    }
}
