package dev.fanfleet.launch.preflight.internal.health;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Vendor;

/** What a person should do about a sick device. All of it stops work, so none of it is a remedy that a script runs. */
final class Actions {
    static final String REBOOT = "End the jobs on the host, and reboot it. If the fault returns, report the GPU.";
    static final String REPORT = "Leave the host out, and report the GPU to the provider.";
    static final String WATCH = "Report the GPU to the provider if the count grows.";

    private Actions() {}

    static String reset(Accelerator gpu) {
        return gpu.vendor().equals(Vendor.NVIDIA) ? reset(gpu.pciAddress().orElseGet(gpu::id)) : REBOOT;
    }

    static String reset(String address) {
        return "End the jobs on the host, then reset the GPU (nvidia-smi --gpu-reset -i " + address + ") or reboot.";
    }
}
