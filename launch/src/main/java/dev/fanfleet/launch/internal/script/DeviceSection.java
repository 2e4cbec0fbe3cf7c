package dev.fanfleet.launch.internal.script;

import dev.fanfleet.accelerators.Mps;
import dev.fanfleet.accelerators.internal.profile.MpsLimits;
import dev.fanfleet.accelerators.internal.profile.VendorProfile;
import dev.fanfleet.launch.internal.task.RankLayout;
import dev.fanfleet.launch.internal.task.TaskSpec;
import java.util.ArrayList;
import java.util.List;

/** The statements with which a task takes its devices from those that its node was granted. */
final class DeviceSection {
    private DeviceSection() {}

    static List<String> render(TaskSpec task, VendorProfile vendor) {
        List<String> lines = new ArrayList<>(List.of("ff_find_devices " + task.devicesWord()));
        if (!vendor.secondMasks().isEmpty()) {
            lines.add("unset " + String.join(" ", vendor.secondMasks()) + " # or the devices would be filtered twice");
        }
        lines.addAll(Bash.assignments("export ", vendor.fixedEnvironment()));
        lines.addAll(task.launch().mps().map(mps -> shared(task, mps)).orElseGet(() -> exclusive(task, vendor)));
        return lines;
    }

    private static List<String> exclusive(TaskSpec task, VendorProfile vendor) {
        String visible = "ff_export_devices " + vendor.visibleDevicesVariable();
        String all = visible + " 0 " + task.devicesWord();
        if (task.ownDeviceVariable().isPresent()) {
            return List.of(all, "ff_export_devices " + task.ownDeviceVariable().get() + " \"$LOCAL_RANK\" 1");
        }
        List<String> lines = new ArrayList<>();
        vendor.ownDeviceVariable().ifPresent(name -> lines.add("unset " + name));
        int own = task.devices() / task.tasksPerNode();
        String first = own == 1 ? "\"$LOCAL_RANK\"" : "$((LOCAL_RANK * " + own + "))";
        lines.add(task.hidesDevices() ? visible + " " + first + " " + own : all);
        return lines;
    }

    private static List<String> shared(TaskSpec task, Mps mps) {
        List<String> lines = new ArrayList<>();
        int clients = RankLayout.clientsPerGpu(task.launch(), task.devices());
        if (!task.devicesKnown() && clients > MpsLimits.CLIENTS_BEFORE_VOLTA) {
            lines.add("ff_mps_require_room " + clients + " " + MpsLimits.CLIENTS_BEFORE_VOLTA + " compute_cap "
                    + MpsLimits.VOLTA.major() + " --id=\"$ff_granted\"");
        }
        if (!task.devicesKnown() && clients > MpsLimits.CLIENTS_SINCE_VOLTA) {
            lines.add("ff_mps_require_room " + clients + " " + MpsLimits.CLIENTS_SINCE_VOLTA + " driver_version "
                    + MpsLimits.DRIVER_FOR_MAX_CLIENTS);
        }
        lines.add("ff_mps_seconds=" + mps.timeLimit().plusNanos(999_999_999).toSeconds());
        if (task.startsMps()) {
            String prefix = Bash.quote(mps.directory().replaceFirst("/+$", "") + "/ff-mps");
            lines.add(
                    "ff_mps_start " + prefix + " " + task.devices() + (mps.daemonPerGpu() ? " per-gpu" : " per-node"));
        }
        String ownGpu = " $((LOCAL_RANK * " + task.devices() + " / " + task.tasksPerNode() + ")) # this rank's GPU";
        String eachGpu = "ff_mps_connect_workers " + task.devices() + " ";
        lines.add(task.launch().usesTorchrun() ? eachGpu + connect(mps) : connect(mps) + ownGpu);
        // After the daemon's start, because it would take these as its defaults.
        lines.addAll(Bash.assignments("export ", task.mpsLimits()));
        return lines;
    }

    /** The call that connects to a GPU's daemon. It lacks its last argument, the GPU's position on the node. */
    private static String connect(Mps mps) {
        return mps.sitePipeDirectory()
                .map(path -> (path.contains(Mps.INDEX) ? "ff_mps_use_site_gpu_daemon " : "ff_mps_use_site_daemon ")
                        + Bash.quote(path))
                .orElse(mps.daemonPerGpu() ? "ff_mps_use_gpu_daemon" : "ff_mps_use_node_daemon");
    }
}
