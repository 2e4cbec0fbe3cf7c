package example;

import dev.fanfleet.accelerators.*;
import dev.fanfleet.core.*;
import dev.fanfleet.launch.*;
import dev.fanfleet.launch.preflight.*;
import dev.fanfleet.oci.storage.*;
import dev.fanfleet.testkit.*;
import java.util.List;
import java.util.function.Function;

/** Uses every artifact once, as an application would. */
public final class Consumer {
    private Consumer() {}

    public static void main(String[] arguments) {
        try (OciSimulator cloud = OciSimulator.start();
                OciStorage oci = OciStorage.builder()
                        .configFile(cloud.configFile())
                        .endpoint(cloud.endpoint())
                        .build()) {
            MultiattachPlan plan = oci.plan(Multiattach.builder()
                    .name("consumer")
                    .dataset(oci.dataset(cloud.addVolume()))
                    .nodes(Nodes.instances(cloud.addInstances(9)))
                    .build());
            try (Share share = oci.apply(plan)) {
                expect(1, share.cloneIds().size());
            }
            expect(List.of(), cloud.leftovers());
        }

        Preflight.builder().addChecks(Checks.programs("sh")).build().run(List.of(Shell.local())).requirePassed();

        // A method reference would write a generated class's name into this one, if a builder exposed any.
        Function<Launch.Builder, Launch> build = Launch.Builder::build;
        Launch launch = build.apply(Launch.builder()
                .devices(DeviceSelector.nvidia().count(1).build())
                .command("printenv", "CUDA_VISIBLE_DEVICES"));
        String uuid = "GPU-00000000-0000-0000-0000-000000000001";
        Inventory inventory = Inventory.parse(Vendor.NVIDIA, "GPU 0: Example (UUID: " + uuid + ")");
        try (LocalLauncher local = LocalLauncher.builder().inventory(inventory).build()) {
            Job job = local.submit(launch);
            job.await().requireSuccess();
            expect(uuid, job.output().strip());
        }
        System.out.println("The consumer works on Java " + Runtime.version().feature() + ".");
    }

    private static void expect(Object wanted, Object found) {
        if (!wanted.equals(found)) {
            throw new AssertionError("wanted " + wanted + ", found " + found);
        }
    }
}
