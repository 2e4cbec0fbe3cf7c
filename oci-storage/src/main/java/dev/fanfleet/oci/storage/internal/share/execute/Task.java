package dev.fanfleet.oci.storage.internal.share.execute;

import dev.fanfleet.oci.storage.internal.cloud.OciClients;
import dev.fanfleet.oci.storage.internal.share.observe.CloudStateCache;

/** Carries out one step. A task never blocks: it hands its requests to the worker pool, and reads the cache. */
abstract class Task {
    /** Whether a task has ended, and otherwise what the executor has to list for it. */
    enum Status {
        /** For a reply, a pause or another task. */
        WAITING,
        AWAITING_VOLUMES,
        AWAITING_ATTACHMENTS,
        AWAITING_BOTH,
        /** Done, failed, or left to the next diff. */
        ENDED
    }

    final TaskContext context;
    final CloudStateCache cache;
    final OciClients cloud;
    final StepRetry retry;
    boolean ended;

    Task(TaskContext context) {
        this.context = context;
        this.cache = context.observer().cache();
        this.cloud = context.services().cloud();
        this.retry = new StepRetry(context);
    }

    /** Does all that can be done without waiting. Throws if the step has failed. */
    abstract Status advance();

    /** Records the step's failure. By default it fails the whole call. */
    void fail(RuntimeException error) {
        throw error;
    }

    /** Records the error of a request that ended after the call had already failed. */
    void failLate(RuntimeException error) {}
}
