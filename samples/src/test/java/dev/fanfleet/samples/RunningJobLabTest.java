package dev.fanfleet.samples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.Size;
import dev.fanfleet.launch.Job;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.Slurm;
import dev.fanfleet.oci.storage.Content;
import dev.fanfleet.oci.storage.Dataset;
import dev.fanfleet.oci.storage.DatasetVolume;
import dev.fanfleet.oci.storage.IncompleteReleaseException;
import dev.fanfleet.oci.storage.Loader;
import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.Nodes;
import dev.fanfleet.oci.storage.OciStorage;
import dev.fanfleet.oci.storage.Share;
import dev.fanfleet.oci.storage.SweepPlan;
import dev.fanfleet.testkit.lab.Lab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A job on real Slurm that has no file of its dataset open, on real mounts. */
@Tag("lab")
class RunningJobLabTest {
    private static final String READS_LATER =
            "touch started-$RANK; until [ -e go ]; do sleep 0.1; done; cat /mnt/shards/name";

    @Test
    void keepsItsDatasetThroughASweepAndAnInterruptedWait() throws IOException {
        try (LabCluster cluster = LabCluster.start(3, Map.of());
                OciStorage oci = cluster.storage().listener(event -> {}).build()) {
            Dataset dataset = load(cluster, oci);
            List<String> compartments = List.of(cluster.compartmentId());
            Share share = oci.apply(oci.plan(Multiattach.builder()
                    .name("run")
                    .dataset(dataset)
                    .nodes(Nodes.instances(cluster.nodeIds().subList(1, 3)))
                    .readersPerVolume(1)
                    .mountAt("/mnt/shards")
                    .expireAfter(Duration.ofSeconds(1))
                    .build()));
            Job job = Slurm.on(cluster.login())
                    .submit(Launch.builder()
                            .nodes(2)
                            .addMounts(share.mount())
                            .confineToMounts(true) // or Slurm would start with node1
                            .workingDirectory(cluster.home())
                            .command("sh", "-c", READS_LATER)
                            .build());
            Lab.run("sh", "-c", "cd $0; until [ -e started-0 -a -e started-1 ]; do sleep 0.1; done", cluster.home());

            SweepPlan sweep = oci.planSweep(compartments);
            assertThat(sweep.kept().values()).singleElement().asString().contains("/mnt/shards is in use");
            assertThat(oci.sweep(sweep)).isEmpty();

            Throwable stopped = catchThrowable(() -> {
                try (share) {
                    Thread.currentThread().interrupt();
                    job.await();
                }
            });
            assertThat(Thread.interrupted()).isTrue();
            assertThat(stopped).isInstanceOf(OperationInterruptedException.class);
            assertThat(stopped.getSuppressed()).singleElement().isInstanceOf(IncompleteReleaseException.class);

            Files.createFile(Path.of(cluster.home(), "go"));
            job.await().requireSuccess();
            assertThat(job.output()).isEqualTo("shards\nshards\n");
            assertThat(oci.sweep(oci.planSweep(compartments))).hasSize(1);
            assertThat(cluster.cloud().leftovers()).containsExactly(dataset.id());
            assertThat(cluster.disks().leftovers()).isEmpty();
        }
    }

    private static Dataset load(LabCluster cluster, OciStorage oci) {
        DatasetVolume volume = DatasetVolume.builder()
                .name("shards")
                .compartment(cluster.compartmentId())
                .availabilityDomain(cluster.availabilityDomain())
                .size(Size.gibibytes(50))
                .build();
        return oci.load(
                volume, Loader.instance(cluster.nodeIds().get(0)), Content.command("sh", "-c", "echo shards > name"));
    }
}
