package dev.fanfleet.samples;

import dev.fanfleet.core.Size;
import dev.fanfleet.launch.*;
import dev.fanfleet.launch.preflight.*;
import dev.fanfleet.oci.storage.*;

/** From a directory of shards to a checked training result, with nothing left to pay for but the dataset. */
public final class PipelineSample {
    private PipelineSample() {}

    public static void main(String[] arguments) {
        try (LabCluster cluster = LabCluster.start()) {
            run(cluster);
        }
    }

    static void run(LabCluster cluster) {
        try (OciStorage oci = cluster.storage().build()) {
            DatasetVolume volume = DatasetVolume.builder()
                    .name("shards")
                    .compartment(cluster.compartmentId())
                    .availabilityDomain(cluster.availabilityDomain())
                    .size(Size.gibibytes(50))
                    .build();
            Loader loader = Loader.instance(cluster.nodeIds().get(0));
            Dataset dataset = oci.load(volume, loader, Content.directory(cluster.shards()));

            Preflight.builder()
                    .addChecks(Checks.programs(cluster.tools() + "/torchrun"), Checks.sharedDirectory(cluster.home()))
                    .build()
                    .run(cluster.nodeShells())
                    .requirePassed();

            MultiattachPlan plan = oci.plan(Multiattach.builder()
                    .name("run-1")
                    .dataset(dataset)
                    .nodes(Nodes.instances(cluster.nodeIds()))
                    .readersPerVolume(1) // so that a clone serves the second node
                    .mountAt("/mnt/shards")
                    .build());
            System.out.println(plan);

            try (Share share = oci.apply(plan)) {
                Job job = Slurm.on(cluster.login())
                        .submit(Launch.builder()
                                .nodes(2)
                                .tasksPerNode(2)
                                .cpusPerTask(1)
                                .addMounts(share.mount())
                                .addSetupLines("PATH=" + cluster.tools() + ":$PATH")
                                .workingDirectory(cluster.home())
                                .torchrun("sum_shards.py", share.mount().path())
                                .build());
                job.follow(System.out::println).requireSuccess();
                cluster.checkAgainstShards(job.output());
            }
        }
    }
}
