package dev.fanfleet.launch.preflight.internal.report;

import dev.fanfleet.core.internal.text.ShellWords;
import dev.fanfleet.launch.preflight.Finding;
import java.util.List;

/** One host's remedies as a script. Texts from checks and hosts appear only as quoted words. */
public final class RemedyScript {
    private RemedyScript() {}

    public static String of(String host, List<Finding> findings) {
        StringBuilder script = new StringBuilder("#!/bin/sh\n")
                .append("# Remedies for " + host
                        + ". Read them, then run this there as root. Running it twice is safe.\n")
                .append("# shellcheck disable=SC2016,SC2181\n")
                .append("umask 022\nstatus=0\n");
        findings.stream()
                .filter(FindingTable::isProblem)
                .filter(FindingTable::isReported)
                .forEach(finding -> {
                    String problem = finding.check() + ": " + finding.found() + " (wanted: " + finding.wanted() + ")";
                    script.append("\n# " + finding.status() + ": " + problem + "\n");
                    if (!finding.remedy().isEmpty()) {
                        // Not "( ... ) || ...", under which the shell ignores set -e.
                        script.append("(\n  set -e\n");
                        finding.remedy().forEach(command -> script.append("  " + command + "\n"));
                        // The script itself may be on standard input, so the commands must not read from there.
                        script.append(") </dev/null\n[ $? -eq 0 ] || { " + complain("Not fixed: " + finding.check())
                                + "; }\n");
                    }
                    if (finding.remedy().isEmpty() || finding.advice().isPresent()) {
                        String advice =
                                finding.advice().map(text -> ". " + text).orElse("");
                        script.append(complain("By hand: " + problem + advice) + "\n");
                    }
                });
        return script + "\nexit $status\n";
    }

    private static String complain(String message) {
        return "printf '%s\\n' " + ShellWords.quote(message) + " >&2; status=1";
    }
}
