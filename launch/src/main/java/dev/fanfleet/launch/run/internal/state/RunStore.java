package dev.fanfleet.launch.run.internal.state;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** Where a run's record, its runner's lease and a request to cancel it are kept. Each call is safe to repeat. */
public interface RunStore {
    /**
     * Who holds the lease.
     *
     * @param version changes whenever the lease is renewed
     * @param cancelled the id of the run that was last cancelled, or an empty text
     */
    record LeaseState(String holder, String version, String cancelled) {}

    Optional<RunRecord> read();

    /** The other runs of the working directory, by name. */
    Map<String, RunRecord> readOthers();

    /** Takes the lease if it has expired. */
    LeaseState acquire(String runner, Duration time);

    /** Lets the lease expire after this time, if the runner still holds it. */
    LeaseState renew(String runner, Duration time);

    /** Renews the lease and replaces the record, if the runner still holds the lease. */
    LeaseState write(String runner, Duration time, RunRecord record);

    /** Needs no lease. */
    void requestCancel(String runId);
}
