package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.Transition;
import java.time.Duration;

/** What an injected fault does. */
public sealed interface Effect {
    /** The request is refused, before or after it has done its work. */
    record Refuse(int status, String code, String message, boolean tookEffect) implements Effect {}

    /** The connection is dropped, before or after the request has done its work. */
    record Drop(boolean tookEffect) implements Effect {}

    /** A list gives a page with no items and a token for the next. */
    record EmptyPage() implements Effect {}

    /** An effect on a change of state, and not on a request. */
    sealed interface OnTransition extends Effect {
        Transition transition();
    }

    record Slow(Transition transition, Duration extra) implements OnTransition {}

    record Stuck(Transition transition) implements OnTransition {}

    record Fail(Transition transition) implements OnTransition {}
}
