package dev.fanfleet.launch.internal.script;

import dev.fanfleet.accelerators.Mps;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Launch;
import java.util.Arrays;
import java.util.stream.Collectors;

/** The lines of a task that pick its devices from those that its node was granted. */
final class DeviceSection {
    private DeviceSection() {}

    static void assign(TaskRenderer task, Launch launch, TaskSpec placement) {
        if (placement.devices() == 0) {
            return;
        }
        task.use("devices.sh");
        placement.granted().forEach(task::add);
        if (uses(launch, Vendor.GAUDI)) {
            assignModules(task, launch, placement.devices());
            return;
        }
        task.exportDevice("CUDA_DEVICE_ORDER", "PCI_BUS_ID");
        if (launch.mps().isPresent()) {
            share(task, launch, launch.mps().get(), placement);
        } else {
            pickOwn(task, launch, placement.devices());
            task.exportDevice("CUDA_VISIBLE_DEVICES", "$ff_picked");
        }
    }

    static boolean uses(Launch launch, Vendor vendor) {
        return RankLayout.devicesPerNode(launch)
                .filter(selector -> selector.vendor().equals(vendor))
                .isPresent();
    }

    private static void pickOwn(TaskRenderer task, Launch launch, int devices) {
        int own = RankLayout.pins(launch) ? devices / launch.tasksPerNode() : devices;
        String first = own == devices ? "0" : own == 1 ? "\"$LOCAL_RANK\"" : "$((LOCAL_RANK * " + own + "))";
        task.add("ff_pick \"$ff_granted\" " + first + " " + own);
    }

    /** Ranks with one card each all get the same list, as Gaudi's collectives need, and their own module. */
    private static void assignModules(TaskRenderer task, Launch launch, int cards) {
        if (cards == RankLayout.processesPerNode(launch)) {
            task.add("ff_pick \"$ff_granted\" \"$LOCAL_RANK\" 1");
            task.exportDevice("HLS_MODULE_ID", "$ff_picked");
            task.add("ff_pick \"$ff_granted\" 0 " + cards);
        } else {
            task.add("unset HLS_MODULE_ID");
            pickOwn(task, launch, cards);
        }
        task.exportDevice("HABANA_VISIBLE_MODULES", "$ff_picked");
    }

    private static void share(TaskRenderer task, Launch launch, Mps mps, TaskSpec placement) {
        Require.that(
                mps.memoryLimits().isEmpty(),
                "memoryLimits of mps",
                mps.memoryLimits().keySet(),
                "must be empty in a launch, whose GPUs are not known beforehand: use memoryLimit");
        task.use("mps.sh");
        task.add("ff_mps_seconds=" + mps.timeLimit().plusNanos(999_999_999).toSeconds());
        if (mps.sitePipeDirectory().isEmpty()) {
            startOwn(task, mps, placement);
        }
        // An agent works out the variables of every GPU, and its workers choose among them.
        task.add(
                launch.usesTorchrun()
                        ? "for ((ff_gpu = 0; ff_gpu < " + placement.devices() + "; ff_gpu++)); do"
                        : "ff_gpu=$((LOCAL_RANK * " + placement.devices() + " / " + launch.tasksPerNode() + "))");
        mps.sitePipeDirectory()
                .ifPresentOrElse(directory -> joinSite(task, directory, placement), () -> joinOwn(task, mps));
        if (launch.usesTorchrun()) {
            task.add("ff_shares+=(\"$CUDA_VISIBLE_DEVICES $CUDA_MPS_PIPE_DIRECTORY\"); done");
        }
        mps.threadPercentage()
                .ifPresent(percent -> task.exportDevice("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", "" + percent));
        mps.memoryLimit()
                .ifPresent(limit ->
                        task.exportDevice("CUDA_MPS_PINNED_DEVICE_MEM_LIMIT", "0=" + limit.toMebibytes() + "MB"));
    }

    private static void startOwn(TaskRenderer task, Mps mps, TaskSpec placement) {
        task.use("mps-private.sh");
        task.add("ff_mps=" + Bash.quote(mps.directory().replaceFirst("/+$", "") + "/ff-mps.") + "$ff_key.$NODE_RANK");
        task.add("ff_pick \"$ff_granted\" 0 " + placement.devices());
        task.add("ff_mps_start \"" + (mps.daemonPerGpu() ? "${ff_picked//,/ }" : "$ff_picked") + "\"");
        task.afterStart("echo \"$ff_pid\" >\"$ff_mps/rank.$LOCAL_RANK\"");
        task.onTerm("ff_mps_stop");
        task.afterSuccess("ff_mps_leave");
    }

    /** A client numbers its GPUs by their place in the daemon's list. */
    private static void joinOwn(TaskRenderer task, Mps mps) {
        task.exportDevice("CUDA_MPS_PIPE_DIRECTORY", mps.daemonPerGpu() ? "$ff_mps/$ff_gpu" : "$ff_mps/0");
        task.exportDevice("CUDA_VISIBLE_DEVICES", mps.daemonPerGpu() ? "0" : "$ff_gpu");
        task.add("ff_within \"$ff_mps_seconds\" ff_mps_answers || ff_mps_missing");
    }

    private static void joinSite(TaskRenderer task, String directory, TaskSpec placement) {
        task.add("ff_pick \"$ff_granted\" \"$ff_gpu\" 1");
        if (directory.contains(Mps.INDEX)) {
            task.add("ff_pick " + placement.indices() + " \"$ff_gpu\" 1");
            task.exportDevice(
                    "CUDA_MPS_PIPE_DIRECTORY",
                    Arrays.stream(directory.split("\\{index}", -1))
                            .map(part -> part.isEmpty() ? "" : Bash.quote(part))
                            .collect(Collectors.joining("${ff_picked}")));
            task.exportDevice("CUDA_VISIBLE_DEVICES", "0");
        } else {
            task.use("mps-site.sh");
            task.add("ff_picked_to_uuid");
            task.exportDevice("CUDA_MPS_PIPE_DIRECTORY", Bash.quote(directory));
            task.exportDevice("CUDA_VISIBLE_DEVICES", "$ff_picked");
        }
        task.add("ff_mps_answers || ff_mps_missing");
    }
}
