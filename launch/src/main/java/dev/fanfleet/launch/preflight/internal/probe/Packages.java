package dev.fanfleet.launch.preflight.internal.probe;

import dev.fanfleet.core.internal.text.ShellWords;
import dev.fanfleet.launch.preflight.Verdict;
import java.util.List;

/** Remedies in the words of the host's package manager, which a probe names as {@code manager}. */
public final class Packages {
    private Packages() {}

    public static Verdict install(Verdict verdict, Facts facts, List<String> packages) {
        return facts.find("manager")
                .map(manager ->
                        verdict.withRemedy(ShellWords.quote(manager) + " install -y " + ShellWords.join(packages)))
                .orElseGet(() -> verdict.withAdvice("Install " + String.join(", ", packages) + "."));
    }
}
