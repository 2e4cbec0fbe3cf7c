package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.Transition;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Predicate;

/** The injected faults. The first rule that matches is applied. */
public final class ActiveFaults {
    private final List<Armed> armed = new ArrayList<>();
    private final Random random;

    public ActiveFaults(long seed) {
        // Random's first draws are nearly the same for neighbouring seeds, which tests tend to use.
        random = new Random(new SplittableRandom(seed).nextLong());
    }

    public void add(FaultRule rule) {
        armed.add(new Armed(rule));
    }

    public void clear() {
        armed.clear();
    }

    public Optional<Effect> onRequest(String operation, boolean isList, Predicate<String> concerns) {
        return firstMatch(
                rule -> !(rule.effect() instanceof Effect.OnTransition)
                        && (isList || !(rule.effect() instanceof Effect.EmptyPage))
                        && (rule.operations().isEmpty() || rule.operations().contains(operation)),
                concerns);
    }

    public Optional<Effect> onTransition(Transition transition, Predicate<String> concerns) {
        return firstMatch(
                rule -> rule.effect() instanceof Effect.OnTransition on && on.transition() == transition, concerns);
    }

    private Optional<Effect> firstMatch(Predicate<FaultRule> applies, Predicate<String> concerns) {
        for (Armed candidate : armed) {
            FaultRule rule = candidate.rule;
            if (candidate.triggered < rule.times()
                    && applies.test(rule)
                    && rule.subject().map(concerns::test).orElse(true)
                    && candidate.seen++ >= rule.skip()
                    && random.nextDouble() < rule.probability()) {
                candidate.triggered++;
                return Optional.of(rule.effect());
            }
        }
        return Optional.empty();
    }

    private static final class Armed {
        final FaultRule rule;
        long seen;
        long triggered;

        Armed(FaultRule rule) {
            this.rule = rule;
        }
    }
}
