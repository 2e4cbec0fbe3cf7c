package dev.fanfleet.core.internal.text;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The prefixes that launchers and log viewers add to output lines to show which task or host printed them. */
public final class LauncherLabels {
    private static final String TIME =
            "[A-Z][a-z]{2} [A-Z][a-z]{2} [ \\d]?\\d \\d\\d:\\d\\d:\\d\\d \\d{4}|\\d{4}-\\d\\d-\\d\\d [\\d:.]{8,18}";

    /** Open MPI's --timestamp-output and --tag-output. Group 1 names the task. */
    private static final Pattern OPEN_MPI =
            Pattern.compile("(?:" + TIME + "|\\[(?:" + TIME + ")])?((?:\\[[^\\[\\]]{1,80}]){0,2})<std(?:out|err)>:");

    /** MPICH's and Intel MPI's -prepend-rank. */
    private static final String RANK = "\\[\\d{1,9}](?: |$)";

    private static final String TORCHRUN = "\\[[a-z_]{1,40}\\d{1,9}]:";
    private static final String SRUN_OR_PDSH = " {0,9}\\w[\\w.@-]{0,254}+:(?: |$)";
    private static final String NUMBERED = "(?:(?i:host|node|rank|task|worker) \\d{1,9}:| {0,9}\\d{1,9}>)(?: |$)";
    private static final String KUBECTL = "\\[pod/[^\\[\\]\\s]{1,320}](?: |$)";
    private static final String COMPOSE = "\\w[\\w.-]{0,254}+ {1,80}+\\|(?: |$)";
    private static final String RAY = "\\((?:[^=]{1,200} )?pid=\\d{1,9}(?:, [^()]{1,200})?\\)(?: |$)";
    private static final Pattern LEADING = Pattern.compile("(?:"
            + String.join("|", OPEN_MPI.pattern(), RANK, TORCHRUN, SRUN_OR_PDSH, NUMBERED, KUBECTL, COMPOSE, RAY)
            + "){1,3}");
    private static final Pattern RANK_ANYWHERE = Pattern.compile(RANK);

    private LauncherLabels() {}

    /** Drops the time and stream name from Open MPI's label, so that all lines of one task have the same label. */
    public static String withoutTime(String line) {
        return line.contains("<std") ? OPEN_MPI.matcher(line).replaceAll("$1<stdout>:") : line;
    }

    /** The label that starts the line, or nothing. A word and a colon, as in "Warning: ", look like one too. */
    public static String leading(String line) {
        Matcher label = LEADING.matcher(line);
        return label.lookingAt() ? label.group() : "";
    }

    /** What to tell someone whose output has a prefix that is none of these. */
    public static String adviceOnUnknown(String prefix) {
        return "Remove the prefix " + MessageText.quoted(prefix) + " from each line: it is no known launcher's label.";
    }

    /** The line without labels. MPI repeats its own wherever the program flushed, even inside a word. */
    public static String remove(String line) {
        String rest = line.substring(leading(line).length());
        rest = rest.contains("<std") ? OPEN_MPI.matcher(rest).replaceAll("") : rest;
        return RANK_ANYWHERE.matcher(rest).replaceAll("");
    }
}
