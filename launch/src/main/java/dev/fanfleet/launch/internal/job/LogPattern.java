package dev.fanfleet.launch.internal.job;

import dev.fanfleet.core.internal.value.Require;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The path of a log, in which {@code %j} is the job's id and {@code %%} a percent sign. */
public record LogPattern(String text) {
    private static final Pattern PLACEHOLDER = Pattern.compile("%.?");

    /** The name of a log for which the launch gives none. */
    public static final String DEFAULT = "%x-%j.out";

    public static void check(String field, String pattern, boolean array) {
        Require.line(field, pattern);
        String plain = pattern.replace("%%", "_");
        String file = plain.substring(plain.lastIndexOf('/') + 1);
        String directory = plain.substring(0, plain.length() - file.length());
        Require.that(!file.matches("\\.{0,2}"), field, pattern, "must name a file");
        Require.that(
                !directory.contains("%") && !file.replaceAll("%[jx]", "").contains("%"),
                field,
                pattern,
                "must write a percent sign as %%, and may have %j and %x in the file's own name only");
        Require.that(!array || file.contains("%j"), field, pattern, "must have %j, or an array's logs would mix");
    }

    /** Fills in the job's name, without the characters that would make it a path or turn Slurm's expansion off. */
    public static LogPattern of(String pattern, String name) {
        String safeName = escape(name.replaceAll("[/\\\\]", "_"));
        return new LogPattern(replace(pattern, found -> found.equals("%x") ? safeName : found));
    }

    /** Resolves a relative pattern against a directory, whose percent signs are taken literally. */
    public LogPattern in(String directory) {
        return text.startsWith("/") ? this : new LogPattern(escape(directory.replaceFirst("/+$", "")) + "/" + text);
    }

    public String path(String jobId) {
        return replace(text, found -> found.equals("%j") ? jobId : "%");
    }

    /** The log of one rank of the job whose main log this is. */
    public LogPattern ofRank(int rank) {
        Require.that(rank >= 0, "rank", rank, "must not be negative");
        return new LogPattern(text + ".ranks/" + rank + ".log");
    }

    public boolean hasJobId() {
        return text.replace("%%", "_").contains("%j");
    }

    public String directory() {
        String path = path("");
        return path.contains("/") ? path.substring(0, Math.max(1, path.lastIndexOf('/'))) : ".";
    }

    /** The pattern in Slurm's syntax. In an array Slurm's {@code %j} is an internal number, and not the id {@code 41_7}. */
    public String forSlurm(boolean array) {
        return replace(text, found -> array && found.equals("%j") ? "%A_%a" : found);
    }

    private static String escape(String literal) {
        return literal.replace("%", "%%");
    }

    private static String replace(String pattern, UnaryOperator<String> placeholders) {
        return PLACEHOLDER
                .matcher(pattern)
                .replaceAll(found -> Matcher.quoteReplacement(placeholders.apply(found.group())));
    }
}
