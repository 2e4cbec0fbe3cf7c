package dev.fanfleet.launch.internal.task;

import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.internal.profile.MpsLimits;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Launch;
import java.util.Optional;

/** How a launch's ranks are spread over a node's processes and devices. */
public final class RankLayout {
    private RankLayout() {}

    /** The processes that a launcher starts on a node. With torchrun that is one agent, which starts the ranks. */
    public static int processesPerNode(Launch launch) {
        return launch.usesTorchrun() ? 1 : launch.tasksPerNode();
    }

    /** Devices are always requested per node: a task that Slurm confined to its own could not reach its peers' memory. */
    public static Optional<DeviceSelector> devicesPerNode(Launch launch) {
        try {
            return launch.devices().or(() -> launch.devicesPerTask().map(each -> times(each, launch.tasksPerNode())));
        } catch (InvalidValueException e) {
            throw new InvalidValueException("devicesPerTask times tasksPerNode: " + e.getMessage());
        }
    }

    /** Whether Slurm chooses the nodes for a total of GPUs. A node then has as many ranks as it was granted GPUs. */
    public static boolean followsGpus(Launch launch) {
        long perNode = devicesPerNode(launch)
                .map(selector -> selector.count().orElse(0))
                .orElse(0);
        return launch.slurm().totalGpus().stream().anyMatch(total -> total != perNode * launch.nodes());
    }

    public static void requireFit(Launch launch, int devices) {
        int tasks = launch.tasksPerNode();
        String node = "a node's " + MessageText.count(devices, "device");
        if (launch.mps().isPresent()) {
            boolean fits = tasks >= devices && clientsPerGpu(launch, devices) <= MpsLimits.MAX_CLIENTS;
            String rule = "must put 1 to " + MpsLimits.MAX_CLIENTS + " MPS clients on each of " + node;
            Require.that(fits, "tasksPerNode", tasks, rule);
            return;
        }
        Require.that(tasks <= devices, "tasksPerNode", tasks, "must not exceed " + node + " unless mps shares them");
        Require.that(devices % tasks == 0 || !pins(launch), "tasksPerNode", tasks, "must divide " + node + " evenly");
    }

    /** The number of ranks on the busiest of a node's GPUs under MPS. */
    public static int clientsPerGpu(Launch launch, int gpus) {
        return (launch.tasksPerNode() - 1) / gpus + 1;
    }

    /** Whether each task sees only its own share of the node's devices. */
    public static boolean pins(Launch launch) {
        return launch.pinDevices() && !launch.usesTorchrun();
    }

    private static DeviceSelector times(DeviceSelector selector, int tasks) {
        return selector.toBuilder()
                .count(selector.count().orElseThrow() * tasks)
                .build();
    }
}
