package dev.fanfleet.launch.internal.script;

import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.text.Words;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Launch;
import java.util.Optional;

/** How a launch's ranks fall on a node's processes and devices. */
public final class RankLayout {
    private static final int MOST_MPS_CLIENTS = 60;

    private RankLayout() {}

    /** The tasks that a launcher starts on a node. Under torchrun that is the agent, which starts the ranks. */
    public static int processesPerNode(Launch launch) {
        return launch.usesTorchrun() ? 1 : launch.tasksPerNode();
    }

    /** Devices are always granted by the node: a task confined to its own could not reach its neighbours' memory. */
    public static Optional<DeviceSelector> devicesPerNode(Launch launch) {
        return launch.devices()
                .or(() -> launch.devicesPerTask().map(perTask -> {
                    try {
                        return perTask.toBuilder()
                                .count(perTask.count().orElseThrow() * launch.tasksPerNode())
                                .build();
                    } catch (InvalidValueException e) {
                        throw new InvalidValueException("devicesPerTask times tasksPerNode: " + e.getMessage());
                    }
                }));
    }

    public static void requireFit(Launch launch, int devices) {
        int tasks = launch.tasksPerNode();
        String node = "a node's " + Words.count(devices, "device");
        if (launch.mps().isPresent()) {
            Require.that(
                    tasks >= devices && tasks <= (long) devices * MOST_MPS_CLIENTS,
                    "tasksPerNode",
                    tasks,
                    "must put 1 to " + MOST_MPS_CLIENTS + " MPS clients on each of " + node);
            return;
        }
        Require.that(tasks <= devices, "tasksPerNode", tasks, "must not exceed " + node + " unless mps shares them");
        Require.that(devices % tasks == 0 || !pins(launch), "tasksPerNode", tasks, "must divide " + node + " evenly");
    }

    /** The tasks on the busiest of a node's GPUs, when they share them. */
    public static int clientsPerGpu(Launch launch, int gpus) {
        return (launch.tasksPerNode() - 1) / gpus + 1;
    }

    static boolean pins(Launch launch) {
        return launch.pinDevices() && !launch.usesTorchrun();
    }
}
