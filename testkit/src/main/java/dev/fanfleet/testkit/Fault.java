package dev.fanfleet.testkit;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.testkit.internal.cloud.Effect;
import dev.fanfleet.testkit.internal.cloud.FaultRule;
import dev.fanfleet.testkit.internal.service.ApiOperation;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A failure to inject with {@link OciSimulator#inject}. By default it occurs once, at the first request or transition
 * that it applies to. Methods change that: {@code Fault.conflict().on("AttachVolume").times(2)}.
 *
 * <p>Immutable: each method returns a new fault.
 */
public final class Fault {
    private final FaultRule rule;

    private Fault(FaultRule rule) {
        this.rule = rule;
    }

    private static Fault of(Effect effect) {
        return new Fault(FaultRule.once(effect));
    }

    /** Answers with this status, from 400 to 599, service code and message. The request does nothing. */
    public static Fault error(int status, String code, String message) {
        Require.between("status", status, 400, 599);
        Require.line("code", code);
        return of(new Effect.Refuse(status, code, message, false));
    }

    /** Answers 429 {@code TooManyRequests}. */
    public static Fault throttled() {
        return error(429, "TooManyRequests", "Too many requests for the tenancy");
    }

    /** Answers 500 {@code InternalServerError}. */
    public static Fault serverError() {
        return error(500, "InternalServerError", "An internal error occurred");
    }

    /** Answers 409 {@code Conflict}. */
    public static Fault conflict() {
        return error(409, "Conflict", "The resource is currently being modified, try again later");
    }

    /** Answers as the service does without a permission: 404 {@code NotAuthorizedOrNotFound}. */
    public static Fault forbidden() {
        return error(404, "NotAuthorizedOrNotFound", "Authorization failed or requested resource not found");
    }

    /** Drops the connection before the request has done anything. */
    public static Fault lostRequest() {
        return of(new Effect.Drop(false));
    }

    /** Drops the connection after the request has done its work. */
    public static Fault lostReply() {
        return of(new Effect.Drop(true));
    }

    /** Answers a list with no items and a token that leads to the page that was asked for. */
    public static Fault emptyPage() {
        return of(new Effect.EmptyPage());
    }

    /** Makes a transition take longer than its latency, by {@code extra}. */
    public static Fault slow(Transition transition, Duration extra) {
        Require.positive("extra", extra);
        return of(new Effect.Slow(transition, extra));
    }

    /** Keeps a transition from ending until {@link OciSimulator#clearFaults()}. */
    public static Fault stuck(Transition transition) {
        return of(new Effect.Stuck(transition));
    }

    /** Makes a transition fail, in the way that its {@link Transition} constant describes. */
    public static Fault failed(Transition transition) {
        return of(new Effect.Fail(transition));
    }

    /**
     * One of each transient fault: 429, 500, 503, both kinds of 409 on changes, lost requests and replies, a 500 after
     * the work was done, and empty pages. They never stop occurring, and each gets an equal share of the probability.
     */
    public static List<Fault> passing(double probability) {
        String[] changes = {"CreateVolume", "UpdateVolume", "DeleteVolume", "AttachVolume", "DetachVolume"};
        List<Fault> kinds = List.of(
                throttled(),
                serverError(),
                serverError().afterTakingEffect(),
                error(503, "ServiceUnavailable", "The service is unavailable"),
                conflict().on(changes),
                error(409, "IncorrectState", "The resource is not ready").on(changes),
                lostRequest(),
                lostReply(),
                emptyPage());
        requireProbability(probability);
        return kinds.stream()
                .map(kind -> kind.always().withProbability(probability / kinds.size()))
                .toList();
    }

    /**
     * Lets the request do its work before the error is returned.
     *
     * @throws InvalidValueException if this fault is not an error answer
     */
    public Fault afterTakingEffect() {
        if (!(rule.effect() instanceof Effect.Refuse refuse)) {
            throw Require.refusal("a fault that comes after the effect", rule.effect(), "must be an error answer");
        }
        Effect late = new Effect.Refuse(refuse.status(), refuse.code(), refuse.message(), true);
        return new Fault(
                new FaultRule(late, rule.operations(), rule.subject(), rule.skip(), rule.times(), rule.probability()));
    }

    /**
     * Applies only to these operations, named as in Oracle's API reference, such as {@code AttachVolume}.
     *
     * @throws InvalidValueException if the simulator lacks one of them, or this fault cannot occur there
     */
    public Fault on(String... operations) {
        if (rule.effect() instanceof Effect.OnTransition) {
            throw Require.refusal("a fault on operations", rule.effect(), "must be a fault of requests");
        }
        for (String name : operations) {
            ApiOperation.requireKnown(name);
            if (rule.effect() instanceof Effect.EmptyPage) {
                Require.that(name.startsWith("List"), "operation", name, "must be a list, to have an empty page");
            }
        }
        Set<String> names = Set.copyOf(List.of(operations));
        return new Fault(
                new FaultRule(rule.effect(), names, rule.subject(), rule.skip(), rule.times(), rule.probability()));
    }

    /**
     * Applies only if this id is involved: in the request, or as the resource's own id, compartment, volume, instance
     * or clone source.
     */
    public Fault about(String id) {
        Require.line("id", id);
        return new Fault(new FaultRule(
                rule.effect(), rule.operations(), Optional.of(id), rule.skip(), rule.times(), rule.probability()));
    }

    /** Skips this many matching requests or transitions first. The default is 0. */
    public Fault after(int occasions) {
        Require.between("occasions", occasions, 0, Integer.MAX_VALUE);
        return new Fault(new FaultRule(
                rule.effect(), rule.operations(), rule.subject(), occasions, rule.times(), rule.probability()));
    }

    /** Occurs this many times. The default is 1. */
    public Fault times(long times) {
        Require.positive("times", times);
        return new Fault(new FaultRule(
                rule.effect(), rule.operations(), rule.subject(), rule.skip(), times, rule.probability()));
    }

    /** Keeps occurring until {@link OciSimulator#clearFaults()}. */
    public Fault always() {
        return times(Long.MAX_VALUE);
    }

    /** Occurs with this probability each time that it applies, drawn from the simulator's seed. The default is 1. */
    public Fault withProbability(double probability) {
        requireProbability(probability);
        return new Fault(new FaultRule(
                rule.effect(), rule.operations(), rule.subject(), rule.skip(), rule.times(), probability));
    }

    private static void requireProbability(double probability) {
        Require.that(probability >= 0 && probability <= 1, "probability", probability, "must be from 0 to 1");
    }

    FaultRule rule() {
        return rule;
    }

    /** The effect and where it applies. */
    @Override
    public String toString() {
        return rule.toString();
    }
}
