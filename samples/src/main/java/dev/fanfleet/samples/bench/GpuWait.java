package dev.fanfleet.samples.bench;

import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.core.DatasetSupply;
import dev.fanfleet.core.Mount;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.Slurm;
import dev.fanfleet.launch.run.Attempt;
import dev.fanfleet.launch.run.Run;
import dev.fanfleet.launch.run.Runner;
import dev.fanfleet.oci.storage.Dataset;
import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.Nodes;
import dev.fanfleet.oci.storage.OciStorage;
import dev.fanfleet.samples.LabCluster;
import dev.fanfleet.testkit.Transition;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** How long a run's job holds its GPUs before its first task starts, on the Slurm lab with real disks. */
final class GpuWait {
    static final Duration ATTACH = Duration.ofSeconds(3);
    static final Duration CLONE = Duration.ofSeconds(60);

    /** {@code served} is the part of {@code held} in which the dataset was attached and mounted. */
    record Result(Duration held, Duration served) {}

    private GpuWait() {}

    /** The clock starts when the dataset is prepared, just before the job is submitted to the idle cluster. */
    static Result measure(int nodes) {
        try (LabCluster cluster = LabCluster.start(4, Map.of());
                OciStorage oci = cluster.storage().listener(event -> {}).build()) {
            Dataset dataset = cluster.loadShards();
            cluster.cloud().latency(Transition.ATTACH, ATTACH).latency(Transition.HYDRATE, CLONE);
            TimedSupply supply = new TimedSupply(oci.supply(Multiattach.builder()
                    .name("bench")
                    .dataset(dataset)
                    .nodes(Nodes.granted(cluster.compartmentId()))
                    .mountAt("/mnt/shards")
                    .build()));
            Launch launch = Launch.builder()
                    .nodes(nodes)
                    .devices(DeviceSelector.nvidia().count(4).build())
                    .workingDirectory(cluster.home())
                    .command("date", "+started %s%3N")
                    .build();
            Slurm slurm = Slurm.on(cluster.login());
            Attempt attempt = Runner.on(slurm)
                    .run(Run.builder()
                            .name("bench")
                            .launch(launch)
                            .addDatasets(supply)
                            .clusterRetries(0)
                            .build())
                    .requireSuccess()
                    .attempts()
                    .get(0);
            long firstTask = slurm.job(attempt.jobHandle())
                    .output()
                    .lines()
                    .filter(line -> line.startsWith("started "))
                    .mapToLong(line -> Long.parseLong(line.substring("started ".length())))
                    .min()
                    .orElseThrow();
            return new Result(Duration.between(supply.prepared, Instant.ofEpochMilli(firstTask)), supply.served);
        }
    }

    private static final class TimedSupply implements DatasetSupply {
        private final DatasetSupply supply;
        private volatile Instant prepared = Instant.EPOCH;
        private volatile Duration served = Duration.ZERO;

        TimedSupply(DatasetSupply supply) {
            this.supply = supply;
        }

        @Override
        public Mount mount() {
            return supply.mount();
        }

        @Override
        public void prepare(int nodes) {
            supply.prepare(nodes);
            prepared = Instant.now();
        }

        @Override
        public void serve(List<String> hosts) {
            Instant start = Instant.now();
            supply.serve(hosts);
            served = Duration.between(start, Instant.now());
        }

        @Override
        public void release() {
            supply.release();
        }
    }
}
