package dev.fanfleet.launch.run.internal.engine;

import dev.fanfleet.core.DatasetSupply;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.launch.run.Run;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;

/** Keeps two runs of one runner from using one supply, since each would take it from the other's hosts. Thread-safe. */
public final class SupplyClaims {
    private final List<Claim> claims = new ArrayList<>();

    private record Claim(String run, String directory, List<String> supplies) {}

    /** Does the work, unless another run is using one of this run's supplies. */
    public <T> T during(Run run, Supplier<T> work) {
        Claim claim = new Claim(
                run.name(),
                run.launch().workingDirectory().orElseThrow(),
                run.datasets().stream().map(DatasetSupply::describe).toList());
        add(claim);
        try {
            return work.get();
        } finally {
            remove(claim);
        }
    }

    static InvalidValueException refusal(String run, String other) {
        return new InvalidValueException("Run " + other + " has not ended, and uses a dataset supply of run " + run
                + ". A supply follows one job at a time, so give each run its own, with another name.");
    }

    /** A second call for the same run is left to the run's lease. */
    private synchronized void add(Claim claim) {
        for (Claim other : claims) {
            boolean sameRun =
                    other.run().equals(claim.run()) && other.directory().equals(claim.directory());
            if (!sameRun && !Collections.disjoint(other.supplies(), claim.supplies())) {
                throw refusal(claim.run(), other.run());
            }
        }
        claims.add(claim);
    }

    private synchronized void remove(Claim claim) {
        claims.remove(claim);
    }
}
