package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.core.CommandResult;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The job that sbatch says it queued. A site's wrapper may add banners, and may drop {@code --parsable}. */
public record SbatchReply(String id, Optional<String> cluster) {
    private static final Pattern SENTENCE =
            Pattern.compile("(?m)^Submitted batch job (\\d+)(?: on cluster (\\S+))?\\s*$");
    private static final Pattern PARSABLE = Pattern.compile("(?m)^(\\d+)(?:;(\\S+))?\\s*$");

    public static Optional<SbatchReply> parse(CommandResult result) {
        return last(SENTENCE, result.stdout())
                .or(() -> result.succeeded() ? last(PARSABLE, result.stdout()) : Optional.empty())
                .map(match -> new SbatchReply(match.group(1), Optional.ofNullable(match.group(2))));
    }

    private static Optional<MatchResult> last(Pattern pattern, String text) {
        return pattern.matcher(text).results().reduce((first, second) -> second);
    }
}
