package dev.fanfleet.launch;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.value.ValueStyle;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.immutables.value.Value;

/** The part of a {@link Launch} that only Slurm understands. Whatever is not set is left to the site. Immutable. */
@Value.Immutable
@ValueStyle
public abstract class SlurmOptions {
    SlurmOptions() {}

    /** Starts with nothing set. */
    public static Builder builder() {
        return new Builder();
    }

    /** The account to charge. */
    public abstract Optional<String> account();

    /** The partition, or several separated by commas. */
    public abstract Optional<String> partition();

    /** The quality of service. */
    public abstract Optional<String> qos();

    /** The reservation to run in. */
    public abstract Optional<String> reservation();

    /** The features that nodes must have, in Slurm's syntax. */
    public abstract Optional<String> constraint();

    /** Whether no other job may run on the nodes. */
    @Value.Default
    public boolean exclusive() {
        return false;
    }

    /** The nodes to run on, as a {@link HostList}. */
    public abstract Optional<String> nodeList();

    /** The nodes to avoid, as a {@link HostList}. */
    public abstract Optional<String> excludedNodes();

    /** The site's name for the devices' generic resource (GRES), with its type if any. */
    public abstract Optional<String> deviceResource();

    /** The number of GPUs for the whole job. */
    public abstract OptionalInt totalGpus();

    /** The units of Slurm's {@code mps} resource per node. */
    public abstract OptionalInt mpsUnits();

    /** The number of Slurm's GPU shards per node. */
    public abstract OptionalInt shards();

    /** The indices of a job array, in Slurm's syntax. */
    public abstract Optional<String> array();

    /** The arguments and variables of each element of the array, from index 0. Empty if all run the same. */
    public abstract List<ArrayElement> elements();

    /** The conditions that must all hold before the job starts, such as {@code afterok:41}. */
    public abstract List<String> dependencies();

    /** How long before the time limit the tasks get {@code SIGUSR1}. */
    public abstract Optional<Duration> warningTime();

    /** How many times a job that was warned goes back into the queue. */
    @Value.Default
    public int requeueLimit() {
        return 0;
    }

    /** Whether a job that was warned, and is not requeued, has timed out although its tasks exit with 0. */
    @Value.Default
    public boolean timeOutIfWarned() {
        return false;
    }

    /** Further options for sbatch, each {@code --name} or {@code --name=value}. */
    public abstract List<String> sbatchOptions();

    /** Further options for srun, each {@code --name} or {@code --name=value}. */
    public abstract List<String> srunOptions();

    /** A builder that starts from these options. */
    public Builder toBuilder() {
        Builder builder = new Builder();
        builder.values.from(this);
        if (array().equals(allElements())) { // so that elements which are added later run too
            builder.values.array(Optional.empty());
        }
        return builder;
    }

    private Optional<String> allElements() {
        return elements().isEmpty()
                ? Optional.empty()
                : Optional.of("0-" + (elements().size() - 1));
    }

    @Value.Check
    void check() {
        SlurmOptionRules.check(this);
    }

    /** Builds {@link SlurmOptions}. Not thread-safe. */
    public static final class Builder {
        private final ImmutableSlurmOptions.Builder values = new ImmutableSlurmOptions.Builder();

        private Builder() {}

        /** Sets the account to charge. */
        public Builder account(String account) {
            values.account(account);
            return this;
        }

        /** Sets the partition, or several separated by commas. */
        public Builder partition(String partition) {
            values.partition(partition);
            return this;
        }

        /** Sets the quality of service. */
        public Builder qos(String qos) {
            values.qos(qos);
            return this;
        }

        /** Sets the reservation to run in. */
        public Builder reservation(String reservation) {
            values.reservation(reservation);
            return this;
        }

        /** Sets the features that nodes must have, such as {@code h100&ib}. */
        public Builder constraint(String constraint) {
            values.constraint(constraint);
            return this;
        }

        /** Keeps other jobs off the nodes. Off by default. */
        public Builder exclusive(boolean exclusive) {
            values.exclusive(exclusive);
            return this;
        }

        /** Runs on these nodes, such as {@code gpu[01-04]}: no more of them than the launch has nodes. */
        public Builder nodeList(String hostList) {
            values.nodeList(hostList);
            return this;
        }

        /** Avoids these nodes, such as {@code gpu[07,09]}. */
        public Builder excludedNodes(String hostList) {
            values.excludedNodes(hostList);
            return this;
        }

        /**
         * Sets the site's name for the launch's devices, such as {@code gpu:h100} or {@code gaudi}. By default it is
         * {@code gpu}, with the selector's MIG profile or model as the type, spelt as {@code sinfo} spells it.
         */
        public Builder deviceResource(String nameAndType) {
            values.deviceResource(nameAndType);
            return this;
        }

        /**
         * Asks for this many GPUs in all, as {@code --gpus} does. With one GPU in {@link Launch.Builder#devicesPerTask},
         * and {@code nodes} and {@code tasksPerNode} left at 1, Slurm chooses the nodes, and each GPU that it grants
         * gets a rank. In any other launch the total must equal the nodes times a node's GPUs.
         */
        public Builder totalGpus(int gpus) {
            values.totalGpus(gpus);
            return this;
        }

        /**
         * Asks for a part of one GPU per node through Slurm's {@code mps} resource, in place of devices. The site must
         * start the MPS daemon. If none answers, the job runs on, and its log says so.
         */
        public Builder mpsUnits(int units) {
            values.mpsUnits(units);
            return this;
        }

        /** Asks for a part of one GPU per node as Slurm's shards, in place of devices. */
        public Builder shards(int shards) {
            values.shards(shards);
            return this;
        }

        /**
         * Runs the launch once for each index: {@code 0-9}, {@code 1,3,8-20:4}, or {@code 0-99%5} for five at a time.
         * Tasks find theirs in {@code SLURM_ARRAY_TASK_ID}. At most 100,000 elements.
         */
        public Builder array(String indices) {
            values.array(indices);
            return this;
        }

        /**
         * Appends elements, each of which runs the launch with its own arguments and variables. The first has index 0. All
         * of them run, unless {@link #array} names some: {@code 3,7} for two of them, {@code 0-99%5} for five at a time.
         */
        public Builder addElements(ArrayElement... elements) {
            return addElements(List.of(elements));
        }

        /** Appends elements, as {@link #addElements(ArrayElement...)} does. */
        public Builder addElements(Iterable<ArrayElement> elements) {
            values.addAllElements(elements);
            return this;
        }

        /**
         * Starts only once that job has succeeded, and is cancelled if it does not. Submitting is refused once Slurm has
         * forgotten the other job, minutes after its end, because Slurm would treat the condition as met.
         */
        public Builder afterSuccessOf(Job job) {
            return addDependencies("afterok:" + job.id());
        }

        /** Starts only once that job has ended, in whatever way. */
        public Builder afterEndOf(Job job) {
            return addDependencies("afterany:" + job.id());
        }

        /** Appends conditions in Slurm's syntax. The job is cancelled once they can no longer all be met. */
        public Builder addDependencies(String... conditions) {
            values.addDependencies(conditions);
            return this;
        }

        /**
         * Sends {@code SIGUSR1} to every task this long before the time limit, or up to a minute sooner. A task should
         * then save a checkpoint and exit with 0. That counts as success, unless {@link #requeueLimit} or {@link
         * #timeOutIfWarned} is set.
         */
        public Builder warningTime(Duration beforeTimeLimit) {
            values.warningTime(beforeTimeLimit);
            return this;
        }

        /**
         * Requeues a job that was warned, at most this many times: once its tasks have exited, or three quarters of the
         * {@linkplain #warningTime warning time} have passed. A job that is warned once more fails. 0 by default, which
         * leaves the result to the tasks.
         */
        public Builder requeueLimit(int times) {
            values.requeueLimit(times);
            return this;
        }

        /**
         * Makes a job {@link JobState#TIMED_OUT} if its tasks exit with 0 after the {@linkplain #warningTime warning}.
         * Set it for a program that stops when it is warned, and is not to be requeued. Off by default, since a program
         * may also go on and finish.
         */
        public Builder timeOutIfWarned(boolean timeOut) {
            values.timeOutIfWarned(timeOut);
            return this;
        }

        /** Appends options such as {@code --mail-type=END}. One that has a method of its own is refused. */
        public Builder addSbatchOptions(String... options) {
            values.addSbatchOptions(options);
            return this;
        }

        /** Appends options such as {@code --cpu-bind=cores}. One that has a method of its own is refused. */
        public Builder addSrunOptions(String... options) {
            values.addSrunOptions(options);
            return this;
        }

        /**
         * Builds the options.
         *
         * @throws InvalidValueException if a value is malformed, or two contradict each other
         */
        public SlurmOptions build() {
            SlurmOptions given = values.build();
            return new ImmutableSlurmOptions.Builder()
                    .from(given)
                    .array(given.array().or(given::allElements))
                    .build();
        }
    }
}
