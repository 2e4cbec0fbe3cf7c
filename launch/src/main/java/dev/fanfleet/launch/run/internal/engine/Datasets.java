package dev.fanfleet.launch.run.internal.engine;

import dev.fanfleet.core.DatasetSupply;
import dev.fanfleet.core.Event;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.launch.HostList;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Calls all of a run's supplies side by side, each time after a check that this runner may go on. */
final class Datasets {
    private static final Duration RENEWAL_INTERVAL = Duration.ofMinutes(1);

    private final RunContext context;
    private final List<DatasetSupply> supplies;
    private boolean prepared;
    private volatile boolean releasing;

    /** Ends {@link #serveNone} early. */
    private static final class WantedAgain extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    Datasets(RunContext context) {
        this.context = context;
        this.supplies = context.run.datasets();
    }

    /** Renews at once, since the expiry may be near after a time without a runner. */
    void keepRenewed() {
        for (DatasetSupply supply : supplies) {
            context.cancellably(() -> renew(supply));
            context.workers.repeat(RENEWAL_INTERVAL, () -> renew(supply));
        }
    }

    private void renew(DatasetSupply supply) {
        try {
            if (!releasing) {
                supply.renew();
            }
        } catch (RuntimeException e) {
            if (RunContext.isFailure(e) && !releasing) {
                context.emit(Event.Kind.WARNING, "renew", "Cannot renew a dataset: " + RunContext.describe(e));
            }
        }
    }

    /** Whether this runner has seen them ready. What an earlier one prepared may have expired since. */
    boolean arePrepared() {
        return prepared || supplies.isEmpty();
    }

    /** What has worked once in this run and now fails is taken for an outage of the storage, and not for a mistake. */
    void prepare(Runnable onTick) {
        int nodes = context.run.launch().nodes();
        Runnable all = () -> onAll(
                "prepare",
                "Preparing",
                "for " + MessageText.count(nodes, "node"),
                supply -> supply.prepare(nodes),
                onTick);
        if (context.record().job().isEmpty()) {
            all.run();
        } else {
            new Outages(context.settings, e -> RunContext.isFailure(e) && !(e instanceof InvalidValueException))
                    .retry(all);
        }
        prepared = true;
    }

    void serve(List<String> hosts) {
        onAll("serve", "Serving", "to " + HostList.compress(hosts), supply -> supply.serve(hosts), () -> {});
    }

    /**
     * Frees the hosts for their next job. If that fails, the next {@link #serve} or the release does it. It stops once the
     * datasets are wanted again, so that a dead former host does not keep new nodes idle.
     */
    void serveNone(BooleanSupplier wantedAgain) {
        try {
            onAll("serve", "Taking", "from the hosts", supply -> supply.serve(List.of()), () -> {
                if (wantedAgain.getAsBoolean()) {
                    throw new WantedAgain();
                }
            });
        } catch (WantedAgain e) {
            context.emit(Event.Kind.PROGRESS, "serve", "The job has nodes again");
        } catch (RuntimeException e) {
            if (!RunContext.isFailure(e)) {
                throw e;
            }
            context.emit(
                    Event.Kind.WARNING, "serve", "A dataset is still on its former hosts: " + RunContext.describe(e));
        }
    }

    void release() {
        releasing = true;
        onAll("release", "Releasing", "for good", DatasetSupply::release, () -> {});
    }

    private void onAll(String step, String verb, String how, Consumer<DatasetSupply> call, Runnable onTick) {
        if (supplies.isEmpty()) {
            return;
        }
        context.check();
        String what = MessageText.count(supplies.size(), "dataset") + " " + how;
        context.emit(Event.Kind.STARTED, step, verb + " " + what);
        List<Runnable> calls = supplies.stream()
                .<Runnable>map(supply -> () -> call.accept(supply))
                .toList();
        context.workers.runAll(calls, () -> {
            context.checkIfDue();
            onTick.run();
        });
    }
}
