package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.oci.storage.internal.work.Context;
import dev.fanfleet.oci.storage.internal.work.Workers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Drives any number of steps from one thread. A step never blocks: it hands requests to the pool, and reads the view,
 * which is polled once for all of them.
 */
final class Coordinator {
    interface Step {
        /** Moves on as far as it can without waiting. True once it is over. */
        boolean advance();
    }

    final Context context;
    final View view;
    final Workers workers;

    private boolean volumesWatched;
    private boolean attachmentsWatched;
    private long lastNews;

    Coordinator(Context context, View view, Workers workers) {
        this.context = context;
        this.view = view;
        this.workers = workers;
    }

    /** Returns when all steps are over. {@code check} runs whenever one is, and may stop the rest by throwing. */
    void run(List<? extends Step> steps, Runnable check) {
        List<Step> open = new ArrayList<>(steps);
        Timekeeper time = context.time();
        long polled = time.nanoTime();
        Duration pollTook = Duration.ZERO;
        news();
        try {
            while (true) {
                volumesWatched = false;
                attachmentsWatched = false;
                if (open.removeIf(Step::advance)) {
                    check.run();
                    news();
                    continue; // the end of one step may free an earlier one
                }
                if (open.isEmpty()) {
                    return;
                }
                long now = time.nanoTime();
                // Polls thin out while nothing happens, and never take up more than half of the time.
                Duration interval =
                        Collections.max(List.of(Context.pollInterval(Duration.ofNanos(now - lastNews)), pollTook));
                Duration untilPoll = interval.minusNanos(now - polled);
                if (untilPoll.toMillis() > 0) {
                    workers.await(untilPoll);
                } else {
                    poll();
                    polled = time.nanoTime();
                    pollTook = Duration.ofNanos(polled - now);
                }
            }
        } finally {
            workers.stop();
        }
    }

    /** Asks that the next poll covers volumes. Returns false, for a step that is not over. */
    boolean watchVolumes() {
        volumesWatched = true;
        return false;
    }

    boolean watchAttachments() {
        attachmentsWatched = true;
        return false;
    }

    boolean watchAll() {
        watchVolumes();
        return watchAttachments();
    }

    /** Something moved, so more may follow soon. */
    void news() {
        lastNews = context.time().nanoTime();
    }

    private void poll() {
        if (volumesWatched) {
            view.refreshVolumes();
        }
        if (attachmentsWatched) {
            view.refreshAttachments();
        }
    }
}
