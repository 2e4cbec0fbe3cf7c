package dev.fanfleet.core;

import java.util.List;

/**
 * Puts a dataset on whichever hosts a job is granted. {@code OciStorage.supply} gives one, and you can implement it for
 * other storage.
 *
 * <p>A runner calls {@link #prepare} before it submits a job, {@link #serve} as each attempt starts and ends, and {@link
 * #release} when the run has ended. It may be killed at any moment, and another process may then carry on. So every call
 * must be safe to repeat, and must not rely on what this object remembers of earlier calls. An interrupt ends a call with
 * {@link OperationInterruptedException}. {@link #renew} comes from another thread, also during the other calls.
 */
public interface DatasetSupply {
    /** What the tasks will see. Makes nothing. */
    Mount mount();

    /** Does the slow work for this many nodes, such as copying, while no GPU is held. */
    void prepare(int nodes);

    /**
     * Makes exactly these hosts have the dataset. An empty list takes it from all hosts, and keeps what was prepared.
     *
     * @param hosts the scheduler's names for them
     * @throws HostUnreachableException if one of these hosts is to blame, so that a runner can avoid it
     */
    void serve(List<String> hosts);

    /** Takes the dataset from all hosts, and removes what was prepared. */
    void release();

    /** Says that the runner is alive, so that what was prepared must not expire. Called about once a minute. */
    default void renew() {}

    /** One line for plans. A runner also tells a changed run by it, so it must be the same in every process. */
    default String describe() {
        return mount().toString();
    }
}
