package dev.fanfleet.launch;

import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.core.internal.value.ValueStyle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.immutables.value.Value;

/** A check of a cluster's fabric with {@code all_reduce_perf}, of nccl-tests or rccl-tests: the job, and how to judge it. Immutable. */
@Value.Immutable
@ValueStyle
public abstract class NcclCheck {
    NcclCheck() {}

    /** Starts a check; the nodes, the GPUs on each and the threshold are required. */
    public static Builder builder() {
        return new Builder();
    }

    /** How many nodes take part. */
    public abstract int nodes();

    /** How many GPUs of each node take part. */
    public abstract int gpusPerNode();

    /** The bus bandwidth, in GB/s, that the best message size must reach. */
    public abstract double minPeakBusBandwidth();

    /** Whose GPUs the job asks for. NVIDIA by default. */
    @Value.Default
    public Vendor vendor() {
        return Vendor.NVIDIA;
    }

    /** The program, built with {@code MPI=1}. By default {@code all_reduce_perf} on the {@code PATH}. */
    @Value.Default
    public String program() {
        return "all_reduce_perf";
    }

    /** The largest message; sizes double from 8 bytes up to it. 8 GiB by default. */
    @Value.Default
    public Size largestMessage() {
        return Size.gibibytes(8);
    }

    /**
     * The job: one PMIx task on each node, driving all of its GPUs, for at most 15 minutes. Add the site's partition,
     * modules or container through {@link Launch#toBuilder()}.
     */
    public Launch launch() {
        String options = "-b 8 -e " + largestMessage().toBytes() + " -f 2 -g " + gpusPerNode() + " -c 1";
        List<String> command = new ArrayList<>(List.of(program()));
        command.addAll(List.of(options.split(" ")));
        // With a task per GPU, nccl-tests would ask for device LOCAL_RANK, which a pinned task cannot see.
        return Launch.builder()
                .name("nccl-check")
                .nodes(nodes())
                .tasksPerNode(1)
                .cpusPerTask(2 * gpusPerNode())
                .devices(DeviceSelector.builder(vendor()).count(gpusPerNode()).build())
                .mpi(Mpi.PMIX)
                .timeLimit(Duration.ofMinutes(15))
                .command(command)
                .build();
    }

    /**
     * Judges the job's output as {@link NcclResult#judge} does, and also fails a run that did not check its values or
     * did not join all the GPUs: nodes that each ran alone would look fast without having used the fabric.
     *
     * @throws InvalidValueException if {@link NcclResult#parse} refuses the output
     */
    public NcclVerdict judge(String output) {
        NcclResult result = NcclResult.parse(output);
        List<String> problems = new ArrayList<>();
        long expected = (long) nodes() * gpusPerNode();
        if (result.ranks().orElse(0) != expected) {
            problems.add("The output lists " + result.ranks().orElse(0) + " ranks, not " + expected
                    + ". Build nccl-tests with MPI=1 and launch it with PMIx.");
        }
        if (result.wrongValues().isEmpty()) {
            problems.add("The run did not check its values.");
        }
        return new NcclVerdict(result, minPeakBusBandwidth(), problems);
    }

    /** A builder that starts from this check. */
    public Builder toBuilder() {
        Builder builder = new Builder();
        builder.values.from(this);
        return builder;
    }

    @Value.Check
    void check() {
        Require.positive("nodes", nodes());
        Require.between("gpusPerNode", gpusPerNode(), 1, 1024);
        Require.that(
                nodes() > 1 || gpusPerNode() > 1, "gpusPerNode", gpusPerNode(), "must be 2 or more on a single node");
        NcclVerdict.checkThreshold(minPeakBusBandwidth());
        Require.that(!vendor().equals(Vendor.GAUDI), "vendor", vendor(), "must be NVIDIA or AMD");
        Require.name("program", program());
        Require.that(largestMessage().toBytes() >= 8, "largestMessage", largestMessage(), "must be 8 B or more");
    }

    /** Builds an {@link NcclCheck}. Not thread-safe. */
    public static final class Builder {
        private final ImmutableNcclCheck.Builder values = new ImmutableNcclCheck.Builder();

        private Builder() {}

        /** Sets how many nodes take part. Required. */
        public Builder nodes(int nodes) {
            values.nodes(nodes);
            return this;
        }

        /** Sets how many GPUs of each node take part. Required. */
        public Builder gpusPerNode(int gpus) {
            values.gpusPerNode(gpus);
            return this;
        }

        /** Sets the bus bandwidth that the best message size must reach. Required. */
        public Builder minPeakBusBandwidth(double gigabytesPerSecond) {
            values.minPeakBusBandwidth(gigabytesPerSecond);
            return this;
        }

        /** Sets whose GPUs the job asks for: NVIDIA, the default, or AMD, whose program comes from rccl-tests. */
        public Builder vendor(Vendor vendor) {
            values.vendor(vendor);
            return this;
        }

        /** Sets the program's name or path on the nodes. {@code all_reduce_perf} by default. */
        public Builder program(String program) {
            values.program(program);
            return this;
        }

        /** Sets the largest message; each GPU needs about three times as much memory. 8 GiB by default. */
        public Builder largestMessage(Size size) {
            values.largestMessage(size);
            return this;
        }

        /**
         * Builds the check.
         *
         * @throws InvalidValueException if a required value is missing or out of range, or only one GPU takes part
         */
        public NcclCheck build() {
            return values.build();
        }
    }
}
