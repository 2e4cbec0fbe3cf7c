package dev.fanfleet.core.internal.files;

import dev.fanfleet.core.internal.value.Require;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Picks raw names such as {@code ./src/a.pyc} by patterns. What lies in an excluded folder is excluded too. */
public final class Exclusions implements Predicate<String> {
    private static final Pattern TOKEN = Pattern.compile("(?s)\\*\\*/|\\*\\*|\\*|\\?|[^*?]+");

    private final List<Pattern> patterns;

    public Exclusions(List<String> globs) {
        this.patterns = globs.stream().map(Exclusions::compile).toList();
    }

    @Override
    public boolean test(String rawName) {
        return patterns.stream().anyMatch(pattern -> pattern.matcher(rawName).find());
    }

    private static Pattern compile(String glob) {
        Require.name("exclusions", glob);
        Require.that(
                !glob.matches("!.*|.*[\\[{\\\\].*"),
                "exclusions",
                glob,
                "may have *, ** and ?, but no leading !, and no [, { or backslash");
        String trimmed = glob.replaceFirst("/+$", "");
        String path = trimmed.replaceFirst("^\\.?/+", "");
        Require.that(!path.matches("\\.{0,2}|\\.\\./.*"), "exclusions", glob, "must name something inside the folder");
        String regex = TOKEN.matcher(RawName.of(path))
                .results()
                .map(token -> switch (token.group()) {
                    case "**/" -> "(?:.*/)?";
                    case "**" -> ".*";
                    case "*" -> "[^/]*";
                    case "?" -> "[^/\\x80-\\xbf][\\x80-\\xbf]*"; // one character of UTF-8
                    default -> Pattern.quote(token.group());
                })
                .collect(Collectors.joining());
        return Pattern.compile("(?s)" + (trimmed.contains("/") ? "^\\./" : "/") + regex + "(?:/|\\z)");
    }
}
