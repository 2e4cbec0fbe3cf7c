package dev.fanfleet.testkit.internal.fault;

import dev.fanfleet.testkit.Transition;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Predicate;

/** The faults in force. The first rule that strikes wins. */
public final class Faults {
    private final List<Armed> armed = new ArrayList<>();
    private final Random random;

    public Faults(long seed) {
        // Random's first draws are nearly the same for neighbouring seeds, which tests tend to use.
        random = new Random(new SplittableRandom(seed).nextLong());
    }

    public void add(Rule rule) {
        armed.add(new Armed(rule));
    }

    public void clear() {
        armed.clear();
    }

    public Optional<Effect> onRequest(String operation, boolean isList, Predicate<String> concerns) {
        return strike(
                rule -> !(rule.effect() instanceof Effect.OnTransition)
                        && (isList || !(rule.effect() instanceof Effect.EmptyPage))
                        && (rule.operations().isEmpty() || rule.operations().contains(operation)),
                concerns);
    }

    public Optional<Effect> onTransition(Transition transition, Predicate<String> concerns) {
        return strike(
                rule -> rule.effect() instanceof Effect.OnTransition on && on.transition() == transition, concerns);
    }

    private Optional<Effect> strike(Predicate<Rule> applies, Predicate<String> concerns) {
        for (Armed candidate : armed) {
            Rule rule = candidate.rule;
            if (candidate.struck < rule.times()
                    && applies.test(rule)
                    && rule.subject().map(concerns::test).orElse(true)
                    && candidate.seen++ >= rule.skip()
                    && random.nextDouble() < rule.probability()) {
                candidate.struck++;
                return Optional.of(rule.effect());
            }
        }
        return Optional.empty();
    }

    private static final class Armed {
        final Rule rule;
        long seen;
        long struck;

        Armed(Rule rule) {
            this.rule = rule;
        }
    }
}
