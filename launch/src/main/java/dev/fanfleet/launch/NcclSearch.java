package dev.fanfleet.launch;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.core.internal.value.ValueStyle;
import dev.fanfleet.launch.internal.job.LogPattern;
import dev.fanfleet.launch.internal.search.Evidence;
import dev.fanfleet.launch.internal.search.Pair;
import dev.fanfleet.launch.internal.search.PairJobs;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/**
 * Finds the nodes that make an {@link NcclCheck} fail, by being slow, wrong or hung. It runs the check on pairs of nodes,
 * side by side, and then pairs each suspect with a node that has passed. That usually takes two or three rounds.
 *
 * <p>Immutable.
 */
@Value.Immutable
@ValueStyle
public abstract class NcclSearch {
    NcclSearch() {}

    /** Starts a search; the check and the nodes are required. */
    public static Builder builder() {
        return new Builder();
    }

    /** The check that each pair must pass. Its number of nodes is not used. */
    public abstract NcclCheck check();

    /** The nodes to search, as a {@link HostList}. Each is paired with those nearest to it in the list. */
    public abstract String nodeList();

    /** What each pair's job is made from; by default, the check's own launch. */
    public abstract Optional<Launch> launch();

    /** How long a pair's job may run before it counts as hung. 5 minutes by default. */
    @Value.Default
    public Duration pairTimeLimit() {
        return Duration.ofMinutes(5);
    }

    /** How long queued pairs are waited for while no other runs. 10 minutes by default. */
    @Value.Default
    public Duration waitLimit() {
        return Duration.ofMinutes(10);
    }

    /** How many jobs may be queued or running at once. 512 by default. */
    @Value.Default
    public int parallelism() {
        return 512;
    }

    /**
     * Runs the search. After an error or an interrupt, it cancels its jobs.
     *
     * @param launcher {@link Slurm}, or another that honours {@link SlurmOptions#nodeList()}
     * @throws FanfleetException if a job is refused, or the scheduler does not answer within the wait limit
     * @throws OperationInterruptedException if the thread is interrupted
     */
    public NcclSearchResult run(Launcher launcher) {
        return run(launcher, Timekeeper.SYSTEM);
    }

    NcclSearchResult run(Launcher launcher, Timekeeper time) {
        return new NcclSearchResult(
                Evidence.gather(hosts(), pairs -> new PairJobs(this, this::launchOn, launcher, time).run(pairs)));
    }

    private List<String> hosts() {
        return HostList.expand(nodeList()).stream().distinct().toList();
    }

    private Launch launchOn(Pair pair) {
        Launch template = launch().orElseGet(check()::launch);
        return template.toBuilder()
                .nodes(2)
                .timeLimit(pairTimeLimit())
                .slurm(template.slurm().toBuilder()
                        .nodeList(HostList.compress(pair.hosts()))
                        .build())
                .build();
    }

    /** A builder that starts from this search. */
    public Builder toBuilder() {
        Builder builder = new Builder();
        builder.values.from(this);
        return builder;
    }

    @Value.Check
    void validate() {
        Require.that(hosts().size() >= 3, "nodeList", nodeList(), "must name three nodes or more");
        Require.positive("pairTimeLimit", pairTimeLimit());
        Require.positive("waitLimit", waitLimit());
        Require.positive("parallelism", parallelism());
        launch().flatMap(launch -> launch.slurm().array()).ifPresent(array -> {
            throw Require.refusal("the array of launch", array, "must not be set");
        });
        launch().flatMap(Launch::outputFile)
                .ifPresent(file -> Require.that(
                        new LogPattern(file).hasJobId(),
                        "the outputFile of launch",
                        file,
                        "must hold %j, so that each pair has its own"));
    }

    /** Builds an {@link NcclSearch}. Not thread-safe. */
    public static final class Builder {
        private final ImmutableNcclSearch.Builder values = new ImmutableNcclSearch.Builder();

        private Builder() {}

        /** Sets the check, with the threshold that two healthy nodes reach. Required. */
        public Builder check(NcclCheck check) {
            values.check(check);
            return this;
        }

        /** Sets the nodes to search, such as {@code gpu[001-128]}. Required. */
        public Builder nodeList(String hostList) {
            values.nodeList(hostList);
            return this;
        }

        /**
         * Sets what each pair's job is made from: {@link NcclCheck#launch()} with the site's partition, modules or
         * container. The search replaces its nodes and its time limit.
         */
        public Builder launch(Launch launch) {
            values.launch(launch);
            return this;
        }

        /** Sets how long a pair's job may run before it counts as hung. 5 minutes by default. */
        public Builder pairTimeLimit(Duration limit) {
            values.pairTimeLimit(limit);
            return this;
        }

        /** Sets how long queued pairs are waited for while no other runs. 10 minutes by default. */
        public Builder waitLimit(Duration limit) {
            values.waitLimit(limit);
            return this;
        }

        /** Sets how many jobs may be queued or running at once, for a site that limits them. 512 by default. */
        public Builder parallelism(int jobs) {
            values.parallelism(jobs);
            return this;
        }

        /**
         * Builds the search.
         *
         * @throws InvalidValueException if a required value is missing or out of range, or pairs would share a log
         */
        public NcclSearch build() {
            return values.build();
        }
    }
}
