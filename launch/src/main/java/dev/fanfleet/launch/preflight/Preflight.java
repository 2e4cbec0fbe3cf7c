package dev.fanfleet.launch.preflight;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Listener;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.WaitTimeoutException;
import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.core.internal.value.ValueStyle;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.preflight.internal.engine.CheckRun;
import dev.fanfleet.launch.preflight.internal.engine.CheckedHost;
import dev.fanfleet.launch.preflight.internal.engine.HostPool;
import dev.fanfleet.launch.preflight.internal.engine.ProbeScheduler;
import dev.fanfleet.launch.preflight.internal.job.Allocation;
import dev.fanfleet.launch.preflight.internal.job.AllocationJob;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.immutables.value.Value;

/**
 * Checks many hosts at once and says what is wrong with each and how to fix it. It changes nothing, apart from probe
 * files and listeners that it removes again. Hosts need Linux and Bash 4.2 or later.
 *
 * <pre>{@code
 * Report report = Preflight.builder()
 *         .addChecks(Profiles.gpuCluster())
 *         .addChecks(Checks.sharedDirectory("/shared"))
 *         .build()
 *         .run(shells);
 * }</pre>
 *
 * <p>Immutable. It can be run many times, and from several threads if its checks allow that; the built-in ones do.
 */
@Value.Immutable
@ValueStyle
public abstract class Preflight {
    Preflight() {}

    /** Starts a preflight; at least one check is required. */
    public static Builder builder() {
        return new Builder();
    }

    /** The checks, in the order of the report and of the remedy script. One that is listed twice runs once. */
    public abstract List<Check> checks();

    /** How the hosts reach one another, where that is not by their names. */
    public abstract Map<String, String> addresses();

    /**
     * How long one probe may take. 20 seconds by default. A host that does not answer for another 20 seconds is
     * dropped.
     */
    @Value.Default
    public Duration probeTimeLimit() {
        return Duration.ofSeconds(20);
    }

    /** How long a check's own Java code may run between probes. One minute by default. */
    @Value.Default
    public Duration checkTimeLimit() {
        return Duration.ofMinutes(1);
    }

    /** How many hosts are probed at once. 64 by default. */
    @Value.Default
    public int parallelism() {
        return 64;
    }

    @Value.Default
    @Value.Auxiliary
    Listener listener() {
        return event -> {};
    }

    /**
     * Checks the hosts of these shells, which stay open. Each host is named after its shell; shells with the same name
     * become {@code name#1}, {@code name#2} and so on. A dead or hung host is a finding, not an error.
     *
     * @throws InvalidValueException if there is no shell, or an address was given for a host that is not among them
     * @throws OperationInterruptedException if the thread is interrupted; probe files and listeners are removed first
     */
    public Report run(List<? extends Shell> shells) {
        Require.that(!shells.isEmpty(), "shells", shells, "must not be empty");
        List<CheckedHost> hosts = CheckedHost.of(shells, addresses());
        List<Check> checks = checks().stream().distinct().toList();
        List<CheckRun> runs = checks.stream()
                .map(check -> new CheckRun(run -> check.inspect(new Inspection(run, hosts, UnaryOperator.identity()))))
                .toList();
        HostPool pool = new HostPool(hosts, parallelism(), probeTimeLimit(), new Events(listener()).of("preflight"));
        new ProbeScheduler(pool, checkTimeLimit()).run(runs);

        List<List<Finding>> byCheck = new ArrayList<>();
        byCheck.add(findings(hosts, "reachable", "runs commands", CheckedHost::reachability));
        for (int i = 0; i < runs.size(); i++) {
            Check check = checks.get(i);
            byCheck.add(findings(hosts, check.name(), check.wanted(), runs.get(i)::verdict));
        }
        return new Report(byCheck);
    }

    /**
     * Checks the nodes of a running Slurm job from inside it, so that limits and devices are the job's own and no SSH
     * is needed. Each round trip is a short job step, which shares the job's resources. Slurm ends a step's processes
     * with it, so port checks give "could not check" here.
     *
     * @param loginNode a shell on any host with Slurm's commands, one of the job's own nodes included
     * @param jobId as in {@code SLURM_JOB_ID}
     * @throws InvalidValueException if the id is not a number
     * @throws FanfleetException if the job is not running
     */
    public Report runInAllocation(Shell loginNode, String jobId) {
        return run(new Allocation(loginNode, jobId).shells());
    }

    /**
     * Asks Slurm for the launch's resources, checks the nodes as {@link #runInAllocation(Shell, String)} does, and
     * gives them back, also after an error or an interrupt. Nothing of the launch itself is run. The job ends by itself
     * after ten minutes.
     *
     * @param waitLimit how long the job may wait in the queue
     * @throws InvalidValueException if Slurm cannot honour one of the launch's options
     * @throws WaitTimeoutException if the job did not start in time; the message gives Slurm's reason
     * @throws FanfleetException if Slurm refuses the job
     */
    public Report runInAllocation(Shell loginNode, Launch launch, Duration waitLimit) {
        Require.positive("waitLimit", waitLimit);
        try (AllocationJob job = new AllocationJob(loginNode, launch)) {
            return run(job.start(waitLimit).shells());
        }
    }

    private static List<Finding> findings(
            List<CheckedHost> hosts, String check, String wanted, Function<CheckedHost, Verdict> verdict) {
        return hosts.stream()
                .map(host -> Finding.of(host.name(), check, wanted, verdict.apply(host)))
                .toList();
    }

    /** A builder that starts from this preflight. */
    public Builder toBuilder() {
        Builder builder = new Builder();
        builder.values.from(this);
        return builder;
    }

    @Value.Check
    void check() {
        Require.that(!checks().isEmpty(), "checks", checks(), "must not be empty");
        for (Check check : checks()) {
            Require.line("a check's name", check.name());
            Require.line("what " + check.name() + " wants", check.wanted());
        }
        addresses()
                .forEach((host, address) -> Require.that(
                        CheckedHost.isAddress(address),
                        "the address of " + host,
                        address,
                        "must be a host name or an IP address"));
        requireLimit("probeTimeLimit", probeTimeLimit());
        requireLimit("checkTimeLimit", checkTimeLimit());
        Require.positive("parallelism", parallelism());
    }

    private static void requireLimit(String field, Duration limit) {
        Require.positive(field, limit);
        Require.that(limit.compareTo(Duration.ofDays(1)) <= 0, field, limit, "must be a day at most");
    }

    /** The names of the checks. */
    @Override
    public String toString() {
        return "Preflight of " + checks().stream().map(Check::name).toList();
    }

    /** Builds a {@link Preflight}. Not thread-safe. */
    public static final class Builder {
        private final ImmutablePreflight.Builder values = new ImmutablePreflight.Builder();

        private Builder() {}

        /** Appends checks. */
        public Builder addChecks(Check... checks) {
            values.addChecks(checks);
            return this;
        }

        /** Appends checks, such as those of one of the {@link Profiles}. */
        public Builder addChecks(Iterable<? extends Check> checks) {
            values.addAllChecks(checks);
            return this;
        }

        /**
         * Sets the name or IP address by which the other hosts reach {@code host}. By default it is the shell's name,
         * less any {@code :port}. Port checks contact no address but these.
         */
        public Builder putAddress(String host, String address) {
            values.putAddresses(host, address);
            return this;
        }

        /** Sets how long one probe may take, up to a day. 20 seconds by default. */
        public Builder probeTimeLimit(Duration limit) {
            values.probeTimeLimit(limit);
            return this;
        }

        /** Sets how long a check's own Java code may run between probes, up to a day. One minute by default. */
        public Builder checkTimeLimit(Duration limit) {
            values.checkTimeLimit(limit);
            return this;
        }

        /** Sets how many hosts are probed at once. 64 by default. */
        public Builder parallelism(int hosts) {
            values.parallelism(hosts);
            return this;
        }

        /** Sets a listener for each round of probes, reported as the step {@code preflight}. None by default. */
        public Builder listener(Listener listener) {
            values.listener(listener);
            return this;
        }

        /**
         * Builds the preflight.
         *
         * @throws InvalidValueException if there is no check, or a name, address or limit is malformed
         */
        public Preflight build() {
            return values.build();
        }
    }
}
