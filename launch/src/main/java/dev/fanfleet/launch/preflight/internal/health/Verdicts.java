package dev.fanfleet.launch.preflight.internal.health;

import dev.fanfleet.launch.preflight.Status;
import dev.fanfleet.launch.preflight.Verdict;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/** Joins the verdicts on a host's devices into the host's. */
final class Verdicts {
    private Verdicts() {}

    static boolean isProblem(Verdict verdict) {
        return verdict.status().compareTo(Status.PASS) > 0;
    }

    /** The verdict with the device's name before what was found. */
    static Verdict about(String device, Verdict verdict) {
        Verdict named = of(verdict.status(), device + ": " + verdict.found());
        return verdict.advice().map(named::withAdvice).orElse(named);
    }

    /** The most severe status, with all that was found and all advice, the most severe first. There must be a verdict. */
    static Verdict join(List<Verdict> verdicts) {
        List<Verdict> sorted = verdicts.stream()
                .sorted(Comparator.comparing(Verdict::status).reversed())
                .toList();
        Verdict joined = of(
                sorted.get(0).status(),
                sorted.stream().map(Verdict::found).distinct().collect(Collectors.joining("; ")));
        String advice = sorted.stream()
                .flatMap(verdict -> verdict.advice().stream())
                .distinct()
                .collect(Collectors.joining(" "));
        return advice.isEmpty() ? joined : joined.withAdvice(advice);
    }

    private static Verdict of(Status status, String found) {
        return switch (status) {
            case NOT_APPLICABLE -> Verdict.notApplicable(found);
            case PASS -> Verdict.pass(found);
            case WARN -> Verdict.warn(found);
            case COULD_NOT_CHECK -> Verdict.couldNotCheck(found);
            case FAIL -> Verdict.fail(found);
        };
    }
}
