package example.light;

import dev.fanfleet.accelerators.*;
import dev.fanfleet.core.*;
import dev.fanfleet.json.*;
import dev.fanfleet.launch.*;
import dev.fanfleet.launch.preflight.*;
import dev.fanfleet.launch.run.*;
import java.util.List;
import java.util.function.Function;

/** Checks this machine, and takes a launch through JSON to a job and a run. */
public final class Jobs {
    private Jobs() {}

    public static void main(String[] arguments) {
        Preflight.builder().addChecks(Checks.programs("sh")).build().run(List.of(Shell.local())).requirePassed();

        // A method reference would write a generated class's name into this one, if a builder exposed any.
        Function<Launch.Builder, Launch> build = Launch.Builder::build;
        Launch launch = build.apply(Launch.builder()
                .devices(DeviceSelector.nvidia().count(1).build())
                .command("printenv", "CUDA_VISIBLE_DEVICES"));
        String uuid = "GPU-00000000-0000-0000-0000-000000000001";
        Inventory inventory = Inventory.parse(Vendor.NVIDIA, "GPU 0: Example (UUID: " + uuid + ")");
        try (LocalLauncher local = LocalLauncher.builder().inventory(inventory).build()) {
            Job job = local.submit(Json.read(Json.write(launch), Launch.class));
            job.await().requireSuccess();
            expect(uuid, job.output().strip());
            Launch placed = launch.toBuilder().workingDirectory(arguments[0]).build();
            Runner.on(local).run(Run.builder().name("consumer").launch(placed).build()).requireSuccess();
        }
    }

    public static void expect(Object wanted, Object found) {
        if (!wanted.equals(found)) {
            throw new AssertionError("wanted " + wanted + ", found " + found);
        }
    }
}
