package dev.fanfleet.samples;

import dev.fanfleet.core.Listener;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import dev.fanfleet.oci.storage.Content;
import dev.fanfleet.oci.storage.Dataset;
import dev.fanfleet.oci.storage.DatasetVolume;
import dev.fanfleet.oci.storage.Loader;
import dev.fanfleet.oci.storage.OciStorage;
import dev.fanfleet.testkit.InstanceSpec;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.lab.DiskLab;
import dev.fanfleet.testkit.lab.Lab;
import dev.fanfleet.testkit.lab.SlurmLab;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** What the pipeline's user would already have: a tenancy, a Slurm cluster in it, some data and a program. */
public final class LabCluster implements AutoCloseable {
    private static final int SHARDS = 8;

    private final String tools = Lab.conda("pytorch").resolve("bin").toString();
    private final SlurmLab slurm;
    private final Path home = Lab.newDirectory("pipeline");
    private final OciSimulator cloud = OciSimulator.start();
    private final DiskLab disks = DiskLab.behind(cloud);
    private final List<String> nodeIds = new ArrayList<>();
    private final List<String> hosts = new ArrayList<>();
    private long total;

    private LabCluster(SlurmLab slurm) {
        this.slurm = slurm;
    }

    static LabCluster start() {
        System.out.println("Real: Slurm, SSH, XFS on loop devices and torchrun. Stood in for: OCI and iscsiadm.");
        return start(2, Map.of());
    }

    /** The settings are those of {@link SlurmLab#start(int, Map)}. */
    public static LabCluster start(int nodes, Map<String, String> settings) {
        LabCluster cluster = new LabCluster(SlurmLab.start(nodes, settings));
        try {
            IntStream.rangeClosed(1, nodes).forEach(number -> cluster.addNode("node" + number));
            cluster.writeFiles();
            return cluster;
        } catch (RuntimeException e) {
            cluster.close();
            throw e;
        }
    }

    private void addNode(String host) {
        String id = cloud.addInstance(InstanceSpec.builder().name(host).build());
        disks.serve(id, slurm.pid(host), slurm.ssh(host));
        disks.run(id, "mount -t tmpfs mnt /mnt"); // so that mount points are made on the node alone
        nodeIds.add(id);
        hosts.add(host);
    }

    /** Ends all of a node's processes at once, and tells the cloud and Slurm what they would find out. */
    void failNode(String host) {
        ProcessHandle first = ProcessHandle.of(slurm.pid(host)).orElseThrow();
        first.destroyForcibly();
        first.onExit().join();
        cloud.terminateInstance(nodeIds.remove(hosts.indexOf(host)));
        hosts.remove(host);
        Lab.run(login(), "scontrol", "update", "NodeName=" + host, "State=DOWN", "Reason=failed");
    }

    /** Loads {@link #shards()} into a dataset, through the first node. */
    public Dataset loadShards() {
        try (OciStorage oci = storage().listener(event -> {}).build()) {
            DatasetVolume volume = DatasetVolume.builder()
                    .name("shards")
                    .compartment(compartmentId())
                    .availabilityDomain(availabilityDomain())
                    .size(Size.gibibytes(50))
                    .build();
            return oci.load(volume, Loader.instance(nodeIds.get(0)), Content.directory(shards()));
        }
    }

    private void writeFiles() {
        try {
            Files.copy(Lab.root().resolve("samples/src/main/python/sum_shards.py"), home.resolve("sum_shards.py"));
            Files.createDirectory(shards());
            Random random = new Random();
            for (int shard = 0; shard < SHARDS; shard++) {
                long[] numbers = random.longs(1000, 0, 1_000_000).toArray();
                total += LongStream.of(numbers).sum();
                Files.write(
                        shards().resolve("shard-" + shard),
                        LongStream.of(numbers).mapToObj(Long::toString).toList());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public OciStorage.Builder storage() {
        return OciStorage.builder()
                .configFile(cloud.configFile())
                .endpoint(cloud.endpoint())
                .nodeShells(node -> slurm.ssh(node.name()).open())
                .listener(Listener.printing(System.out));
    }

    public String compartmentId() {
        return cloud.compartmentId();
    }

    String availabilityDomain() {
        return cloud.availabilityDomain();
    }

    List<String> nodeIds() {
        return nodeIds;
    }

    List<Shell> nodeShells() {
        return hosts.stream().map(slurm::shell).toList();
    }

    public Shell login() {
        return slurm.shell();
    }

    /** The directory that holds torchrun. */
    String tools() {
        return tools;
    }

    /** A directory that all nodes share, with the training program in it. */
    public String home() {
        return home.toString();
    }

    Path shards() {
        return home.resolve("shards");
    }

    /** The sum of the numbers in all shards. */
    long total() {
        return total;
    }

    Path slurmDirectory() {
        return slurm.directory();
    }

    /** Fails unless four ranks, two on each node, all arrived at the sum of the numbers that were written. */
    void checkAgainstShards(String output) {
        for (int rank = 0; rank < 4; rank++) {
            String wanted = "rank " + rank + " on " + hosts.get(rank / 2) + " read 2 shards; total " + total;
            if (output.lines().noneMatch(wanted::equals)) {
                throw new IllegalStateException("The job did not print \"" + wanted + "\":\n" + output);
            }
        }
        System.out.println("Every rank's total matches the data: " + total);
    }

    public OciSimulator cloud() {
        return cloud;
    }

    DiskLab disks() {
        return disks;
    }

    @Override
    public void close() {
        try (cloud;
                disks;
                slurm) {
            Lab.delete(home);
        }
    }
}
