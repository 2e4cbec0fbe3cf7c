package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.core.internal.value.Require;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Slurm takes a condition on a job that it has forgotten as met, even {@code afterok} on one that failed. */
final class Dependencies {
    private Dependencies() {}

    static void requireKnown(SlurmClient client, Optional<String> cluster, List<String> conditions) {
        List<String> needed = conditions.stream()
                .filter(condition -> condition.matches("after(ok|notok|corr):.*"))
                .flatMap(condition -> Arrays.stream(condition.split(":")).skip(1))
                .map(Dependencies::number)
                .toList();
        if (needed.isEmpty()) {
            return;
        }
        Set<String> known = client.queue(cluster, String.join(",", needed)).keySet().stream()
                .map(Dependencies::number)
                .collect(Collectors.toSet());
        needed.forEach(job -> Require.that(
                known.contains(job),
                "a job in dependencies",
                job,
                "must be one that Slurm still lists (for an older one, check its result and leave the condition out)"));
    }

    private static String number(String id) {
        return id.replaceFirst("\\D.*", "");
    }
}
