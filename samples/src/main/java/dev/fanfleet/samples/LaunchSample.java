package dev.fanfleet.samples;

import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Mps;
import dev.fanfleet.core.Mount;
import dev.fanfleet.core.Shell;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.Sites;
import dev.fanfleet.launch.Slurm;
import dev.fanfleet.launch.SlurmOptions;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;

/** Prints the Slurm scripts of three launches. It submits nothing, and needs no cluster. */
public final class LaunchSample {
    private LaunchSample() {}

    public static void main(String[] arguments) {
        System.exit(run(List.of(arguments), System.out, System.err));
    }

    /** With the name of one launch, prints its script alone, ready for sbatch. */
    static int run(List<String> arguments, PrintStream out, PrintStream err) {
        Slurm slurm = Slurm.on(Shell.local());
        List<Launch> launches = List.of(isambard(), torchrun(), mps());
        if (arguments.isEmpty()) {
            launches.forEach(launch -> out.println("==== " + launch + "\n\n" + slurm.script(launch)));
            out.println("Nothing was submitted. For one script alone: samples/run launch isambard|torchrun|mps");
            return 0;
        }
        for (Launch launch : launches) {
            if (arguments.equals(List.of(launch.name()))) {
                out.print(slurm.script(launch));
                return 0;
            }
        }
        err.println("usage: samples/run launch [isambard|torchrun|mps]");
        return arguments.equals(List.of("--help")) ? 0 : 2;
    }

    /** A container that is given the host's MPI and NCCL, and a dataset. */
    private static Launch isambard() {
        return Sites.isambardAi("pytorch.sif")
                .name("isambard")
                .nodes(2)
                .addMounts(Mount.builder()
                        .dataset("imagenet")
                        .path("/projects/imagenet")
                        .build())
                .putEnvironment("NCCL_DEBUG", "INFO")
                .timeLimit(Duration.ofHours(4))
                .pinDevices(false) // Lightning, DeepSpeed and their like take device LOCAL_RANK
                .command("python", "train.py")
                .build();
    }

    /** A long run that saves a checkpoint and goes back into the queue before each time limit. */
    private static Launch torchrun() {
        return Launch.builder()
                .name("torchrun")
                .nodes(4)
                .tasksPerNode(8)
                .cpusPerTask(8)
                .devicesPerTask(DeviceSelector.nvidia().count(1).model("h100").build())
                .timeLimit(Duration.ofDays(1))
                .slurm(SlurmOptions.builder()
                        .partition("gpu")
                        .warningTime(Duration.ofMinutes(10))
                        .requeueLimit(6)
                        .build())
                .torchrun("train.py", "--resume")
                .build();
    }

    /** Eight ranks on two GPUs. */
    private static Launch mps() {
        return Launch.builder()
                .name("mps")
                .tasksPerNode(8)
                .devices(DeviceSelector.nvidia().count(2).build())
                .mps(Mps.builder().threadPercentage(25).build())
                .command("./simulate")
                .build();
    }
}
