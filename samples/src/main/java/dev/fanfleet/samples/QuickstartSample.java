package dev.fanfleet.samples;

import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.core.Listener;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import dev.fanfleet.launch.Job;
import dev.fanfleet.launch.JobResult;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.LocalLauncher;
import dev.fanfleet.launch.Mpi;
import dev.fanfleet.launch.Slurm;
import dev.fanfleet.oci.storage.Estimate;
import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.MultiattachPlan;
import dev.fanfleet.oci.storage.Nodes;
import dev.fanfleet.oci.storage.OciStorage;
import dev.fanfleet.oci.storage.Share;
import dev.fanfleet.testkit.InstanceSpec;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.Transition;
import dev.fanfleet.testkit.VolumeSpec;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Locale;

/** One dataset on 20 nodes, devices picked, and a run that recovers from a failure, with no account, root or GPU. */
public final class QuickstartSample {
    private QuickstartSample() {}

    public static void main(String[] arguments) {
        run(System.out);
    }

    static void run(PrintStream out) {
        out.println("Simulated: the OCI service with its 20 nodes (on loopback; nothing is mounted), and the GPUs.");
        out.println("Real: the OCI SDK and its signed requests, the Slurm script, and the four local processes.");

        try (OciSimulator cloud = OciSimulator.start();
                OciStorage oci = OciStorage.builder()
                        .configFile(cloud.configFile())
                        .endpoint(cloud.endpoint())
                        .listener(Listener.printing(out))
                        .build()) {
            cloud.latency(Transition.CLONE, Duration.ofMillis(300)).latency(Transition.ATTACH, Duration.ofMillis(300));
            String volumeId = cloud.addVolume(VolumeSpec.builder()
                    .name("imagenet")
                    .size(Size.gibibytes(1000))
                    .build());

            out.println("\n== Plan");
            Multiattach wanted = Multiattach.builder()
                    .name("run-42")
                    .dataset(oci.dataset(volumeId))
                    .nodes(Nodes.instances(cloud.addInstances(
                            20, InstanceSpec.builder().shape("BM.GPU.H100.8").build())))
                    .build();
            MultiattachPlan plan = oci.plan(wanted);
            out.println(plan);
            planForSpeed(out, oci, wanted);

            out.println("\n== Apply");
            try (Share share = oci.apply(plan)) {
                out.println(share);
                launch(out);
                out.println("\n== Release");
            }

            out.println("\n== What the simulator says is left");
            out.println("Volumes: " + cloud.volumes());
            out.println("Attachments: " + cloud.attachments().size());
            if (!cloud.leftovers().isEmpty()) {
                throw new IllegalStateException("Left behind: " + cloud.leftovers());
            }
        }
    }

    private static void planForSpeed(PrintStream out, OciStorage oci, Multiattach wanted) {
        out.println("\n== The same for the 1,640 MB/s that eight H100s need for ResNet-50 (not applied)");
        out.println(oci.plan(
                wanted.toBuilder().minThroughputPerNode(1640).tuneClones(true).build()));

        Estimate advice = Estimate.advise(wanted.dataset().size(), 20, 1640);
        out.printf(
                Locale.ROOT,
                "Loaded with parts(%d), the dataset would give that for $%.2f an hour.%n",
                advice.parts(),
                advice.costPerHour());
    }

    private static void launch(PrintStream out) {
        out.println("\n== Four GPUs of a made-up host");
        Inventory inventory = ExampleHosts.nvidia();
        DeviceSelector gpus = DeviceSelector.nvidia().count(4).build();
        out.println(gpus.select(inventory));

        Launch launch = Launch.builder()
                .name("hello")
                .tasksPerNode(4)
                .devices(gpus)
                .command("sh", "-c", "echo \"rank $RANK of $WORLD_SIZE has $CUDA_VISIBLE_DEVICES\"")
                .build();

        out.println("\n== The Slurm script for 20 such nodes (not submitted)");
        String script = Slurm.on(Shell.local())
                .script(launch.toBuilder().nodes(20).mpi(Mpi.PMIX).build());
        out.println(script.replaceFirst(
                "(?s)# --- Helpers:.*(?=# --- Job:)",
                "[The helper functions are left out here. samples/run launch prints whole scripts.]\n\n"));

        out.println("== One node's four ranks, on this machine");
        try (LocalLauncher local = LocalLauncher.builder().inventory(inventory).build()) {
            Job job = local.submit(launch);
            JobResult result = job.await(Duration.ofMinutes(1));
            job.output().lines().sorted().forEach(out::println);
            out.println(result.requireSuccess());

            out.println("\n== A run whose first attempt crashes");
            RecoveringRun.run(local, launch, out);
        }
    }
}
