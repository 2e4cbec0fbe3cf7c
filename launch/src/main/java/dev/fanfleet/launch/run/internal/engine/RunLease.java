package dev.fanfleet.launch.run.internal.engine;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.core.internal.time.Interrupts;
import dev.fanfleet.core.internal.time.Poller;
import dev.fanfleet.launch.internal.job.JobWaiter;
import dev.fanfleet.launch.run.internal.state.RunRecord;
import dev.fanfleet.launch.run.internal.state.RunStore;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The right to work on a run. A thread renews it until it is closed, and so also learns of a request to cancel. */
final class RunLease implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(RunLease.class);
    private static final int RENEWALS_PER_LEASE = 9;

    private final String runName;
    private final RunStore store;
    private final RunnerSettings settings;
    private final Outages outages;
    private final String runner = "process " + ProcessHandle.current().pid() + " (" + UUID.randomUUID() + ")";
    private final Workers renewer;
    private volatile RunStore.LeaseState state;
    private volatile Deadline nextRenewal;

    private RunLease(String runName, RunStore store, RunnerSettings settings) {
        this.runName = runName;
        this.store = store;
        this.settings = settings;
        this.outages = new Outages(settings);
        this.renewer = new Workers(runName);
        this.state = store.acquire(runner, settings.leaseTime());
        this.nextRenewal = settings.time().deadline(renewalInterval());
    }

    /** Waits for the lease of a dead runner to expire. One that is renewed meanwhile has a live runner. */
    static RunLease acquire(String runName, RunStore store, RunnerSettings settings) {
        RunLease lease = new RunLease(runName, store, settings);
        RunStore.LeaseState first = lease.state;
        if (!lease.isHeld()) {
            settings.events().started("lease", "Waiting to see whether the last runner of " + runName + " is alive");
            Poller.every(settings.time(), Duration.ofSeconds(1)).until(JobWaiter.NO_LIMIT, () -> {
                lease.state = store.acquire(lease.runner, settings.leaseTime());
                return lease.isHeld() || !lease.state.version().equals(first.version());
            });
        }
        return lease.startRenewing()
                .orElseThrow(() -> new FanfleetException("Run " + runName + " already has a runner, in "
                        + lease.state.holder() + ". Leave the run to that one, or stop it first."));
    }

    static Optional<RunLease> tryAcquire(String runName, RunStore store, RunnerSettings settings) {
        return new RunLease(runName, store, settings).startRenewing();
    }

    private Optional<RunLease> startRenewing() {
        if (!isHeld()) {
            return Optional.empty();
        }
        renewer.repeat(renewalInterval(), () -> {
            try {
                renew();
            } catch (FanfleetException e) {
                log.debug("Cannot renew the lease of {}", runName, e);
            }
        });
        return Optional.of(this);
    }

    /** Asks the store, and throws if another runner has taken over. */
    void check() {
        outages.retry(this::renew);
        requireHeld();
    }

    /** As {@link #check}, but asks the store only if the last renewal is overdue. */
    void checkIfDue() {
        if (nextRenewal.passed()) {
            check();
        }
        requireHeld();
    }

    boolean isCancelled(RunRecord record) {
        return state.cancelled().equals(record.id());
    }

    RunRecord write(RunRecord record) {
        outages.retry(() -> update(() -> store.write(runner, settings.leaseTime(), record)));
        requireHeld();
        return record;
    }

    private void renew() {
        update(() -> store.renew(runner, settings.leaseTime()));
    }

    /** One at a time, so that an older answer never replaces a newer one. */
    private synchronized void update(Supplier<RunStore.LeaseState> request) {
        state = request.get();
        nextRenewal = settings.time().deadline(renewalInterval().multipliedBy(2));
    }

    private Duration renewalInterval() {
        return settings.leaseTime().dividedBy(RENEWALS_PER_LEASE);
    }

    private boolean isHeld() {
        return state.holder().equals(runner);
    }

    private void requireHeld() {
        if (!isHeld()) {
            throw new CannotContinueException(
                    state.holder().isEmpty()
                            ? "The record of run " + runName
                                    + " was removed. Cancel its job and release its datasets by hand."
                            : "Run " + runName + " was taken over by the runner in " + state.holder()
                                    + ", while this one could not renew its lease.",
                    null);
        }
    }

    /** Lets the lease expire now, so that the next runner need not wait. */
    @Override
    public void close() {
        renewer.close();
        Interrupts.deferDuring(() -> {
            try {
                store.renew(runner, Duration.ZERO);
            } catch (FanfleetException e) {
                log.warn("The lease of {} stays until it expires", runName, e);
            }
        });
    }
}
