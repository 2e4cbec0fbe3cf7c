package dev.fanfleet.samples;

import dev.fanfleet.core.Listener;
import dev.fanfleet.core.Size;
import dev.fanfleet.oci.storage.Content;
import dev.fanfleet.oci.storage.Dataset;
import dev.fanfleet.oci.storage.DatasetVolume;
import dev.fanfleet.oci.storage.IncompleteReleaseException;
import dev.fanfleet.oci.storage.Loader;
import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.MultiattachPlan;
import dev.fanfleet.oci.storage.Nodes;
import dev.fanfleet.oci.storage.OciStorage;
import dev.fanfleet.oci.storage.Share;
import dev.fanfleet.testkit.InstanceSpec;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.lab.DiskLab;
import dev.fanfleet.testkit.lab.Lab;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A dataset's whole life on ten nodes with real disks. Needs root. Each claim that it prints is checked first. */
public final class LabSample {
    private static final String AT = "/run/shards";
    private static final String CHECKSUMS = "find train -type f -print0 | LC_ALL=C sort -z | xargs -0 sha256sum";

    private final PrintStream out;
    private final OciSimulator cloud;
    private final DiskLab lab;

    private LabSample(PrintStream out, OciSimulator cloud, DiskLab lab) {
        this.out = out;
        this.cloud = cloud;
        this.lab = lab;
    }

    public static void main(String[] args) {
        if (!Lab.run("id", "-u").strip().equals("0")) {
            System.err.println("This sample makes loop devices and mounts, so it needs root. Try quickstart instead.");
            System.exit(1);
        }
        run(System.out);
    }

    static void run(PrintStream out) {
        out.println("Real: an sshd for each node, XFS, loop devices. Simulated: the OCI service and iscsiadm.");
        Path data = Lab.newDirectory("data");
        try (OciSimulator cloud = OciSimulator.start();
                DiskLab lab = DiskLab.behind(cloud);
                OciStorage oci = OciStorage.builder()
                        .configFile(cloud.configFile())
                        .endpoint(cloud.endpoint())
                        .settleTime(Duration.ZERO) // the simulator's listings do not lag
                        .nodeShells(node -> lab.shell(node.id()))
                        .listener(Listener.printing(out))
                        .build()) {
            new LabSample(out, cloud, lab).loadShareAndRelease(oci, data);
        } finally {
            Lab.delete(data);
        }
    }

    private void loadShareAndRelease(OciStorage oci, Path data) {
        String makeShards = "mkdir train; for i in {1..40}; do head -c 200K /dev/urandom > \"train/shard $i\"; done; ";
        String checksums = Lab.run("bash", "-ec", "cd \"$0\"; " + makeShards + CHECKSUMS, data.toString());
        List<String> nodes = new ArrayList<>(cloud.addInstances(7, shape("BM.GPU.H100.8")));
        nodes.addAll(cloud.addInstances(3, shape("VM.GPU.A10.2")));

        DatasetVolume volume = DatasetVolume.builder()
                .name("shards")
                .compartment(cloud.compartmentId())
                .availabilityDomain(cloud.availabilityDomain())
                .size(Size.gibibytes(50))
                .build();
        Dataset dataset = oci.load(volume, Loader.instance(nodes.get(0)), Content.directory(data));
        Multiattach multiattach = Multiattach.builder()
                .name("lab")
                .dataset(dataset)
                .nodes(Nodes.instances(nodes))
                .mountAt(AT)
                .chap(true)
                .build();
        MultiattachPlan plan = oci.plan(multiattach);
        out.println(plan);
        Share share = oci.apply(plan);

        nodes.forEach(share::verify);
        claim(
                "All 10 nodes read the checksums of the original files, through the dataset and 1 clone.",
                share.cloneIds().size() == 1
                        && nodes.stream()
                                .allMatch(node -> lab.run(node, "cd " + AT + "; " + CHECKSUMS)
                                        .equals(checksums)));
        claim(
                "Every node refuses a write.",
                nodes.stream()
                        .allMatch(node -> lab.run(node, "touch " + AT + "/new 2>&1 || true")
                                .contains("Read-only")));

        releaseWhileBusy(share, nodes.get(1));
        oci.release(multiattach);
        claim("Only the dataset is left in the cloud.", cloud.leftovers().equals(List.of(dataset.id())));
        claim(
                "No mount is left on any node.",
                nodes.stream()
                        .noneMatch(node -> lab.run(node, "cat /proc/mounts").contains(AT)));
        claim("No loop device is left.", lab.leftovers().isEmpty());
        lab.close();
        claim("No process is left.", lab.leftovers().isEmpty());
    }

    private void releaseWhileBusy(Share share, String busy) {
        String job = lab.run(busy, "cd " + AT + "; sleep 600 </dev/null &>/dev/null & echo $!");
        String reported = "";
        try {
            share.close();
        } catch (IncompleteReleaseException e) {
            reported = String.valueOf(e.getMessage());
            out.println(reported);
        }
        claim(
                "The busy node was reported, and it alone is still attached.",
                reported.contains(busy) && lab.leftovers().size() == 1);
        lab.run(busy, "kill " + job);
    }

    private void claim(String claim, boolean holds) {
        if (!holds) {
            throw new IllegalStateException("Not true: " + claim);
        }
        out.println(claim);
    }

    private static InstanceSpec shape(String shape) {
        return InstanceSpec.builder().shape(shape).build();
    }
}
