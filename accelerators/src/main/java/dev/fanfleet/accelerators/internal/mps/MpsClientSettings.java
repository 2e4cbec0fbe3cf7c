package dev.fanfleet.accelerators.internal.mps;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Mps;
import dev.fanfleet.accelerators.internal.device.SelectionRules;
import dev.fanfleet.accelerators.internal.nvidia.CudaMask;
import dev.fanfleet.accelerators.internal.profile.VendorProfile;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The variables and container arguments with which a process uses one GPU through an MPS daemon. */
public record MpsClientSettings(Mps mps, Accelerator gpu, String pipeDirectory) {
    public Map<String, String> environment() {
        // A daemon renumbers its GPUs from 0, so the host's index would be wrong here. A UUID is right everywhere.
        String device = MpsRules.hasSiteDaemonPerGpu(mps) ? "0" : gpu.id();
        Map<String, String> variables = new LinkedHashMap<>();
        variables.put(CudaMask.VISIBLE, device);
        variables.put(MpsControl.PIPE_DIRECTORY, pipeDirectory);
        mps.threadPercentage()
                .ifPresent(percent -> variables.put(MpsControl.THREAD_PERCENTAGE, Integer.toString(percent)));
        // A private daemon has its limits already. The site's daemon must not be changed, so the client sets its own.
        if (mps.sitePipeDirectory().isPresent()) {
            MpsRules.memoryLimit(mps, gpu)
                    .ifPresent(
                            limit -> variables.put(MpsControl.MEMORY_LIMIT, device + "=" + limit.toMebibytes() + "M"));
        }
        return variables;
    }

    public List<String> dockerArguments(MpsDaemonGroup.User user) {
        List<String> options = new ArrayList<>(VendorProfile.of(gpu.vendor()).dockerFlags(gpu.id(), ""));
        Collections.addAll(options, "--ipc=host", "--user", user.uid() + ":" + user.gid());
        Collections.addAll(options, "--volume", pipeDirectory + ":" + pipeDirectory);
        return SelectionRules.withVariables(options, environment());
    }

    public List<String> apptainerArguments() {
        List<String> options = new ArrayList<>(VendorProfile.of(gpu.vendor()).apptainerFlags());
        Collections.addAll(options, "--bind", pipeDirectory);
        return SelectionRules.withVariables(options, environment());
    }
}
