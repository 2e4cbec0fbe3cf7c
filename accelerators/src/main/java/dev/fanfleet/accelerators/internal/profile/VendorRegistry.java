package dev.fanfleet.accelerators.internal.profile;

import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.accelerators.internal.amd.AmdRules;
import dev.fanfleet.accelerators.internal.amd.KfdTopology;
import dev.fanfleet.accelerators.internal.amd.RocmMasks;
import dev.fanfleet.accelerators.internal.device.DeviceNouns;
import dev.fanfleet.accelerators.internal.gaudi.GaudiRules;
import dev.fanfleet.accelerators.internal.gaudi.HlSmi;
import dev.fanfleet.accelerators.internal.nvidia.CudaMask;
import dev.fanfleet.accelerators.internal.nvidia.NvidiaRules;
import dev.fanfleet.accelerators.internal.nvidia.NvidiaSmi;
import dev.fanfleet.core.Size;
import java.util.List;
import java.util.Map;

/** The profile of each vendor. Every constant of {@link Vendor} needs one. */
final class VendorRegistry {
    private static final VendorProfile NVIDIA = new ImmutableVendorProfile.Builder()
            .cli(new VendorCli(
                    "nvidia-smi --query-gpu=%s --format=csv",
                    "index,uuid,name,pci.bus_id,driver_version,memory.total,memory.free,memory.used,utilization.gpu,"
                            + "compute_mode,persistence_mode",
                    "mig.mode.current,compute_cap,gpu_recovery_action",
                    // Only -L shows MIG slices. It also lists the healthy GPUs when the query stops at a lost one.
                    List.of("nvidia-smi -L"),
                    "nvidia-smi topo -m"))
            .pciPrefix("10de:03") // class 03 is display controllers, which leaves out NVSwitches
            .parser(NvidiaSmi::parse)
            .nouns(NvidiaRules.NOUNS)
            .rules(new NvidiaRules())
            .idleMemory(Size.mebibytes(128))
            .addDeviceVariables(CudaMask.VISIBLE, CudaMask.ORDER)
            .visibleDevicesVariable(CudaMask.VISIBLE)
            .putFixedEnvironment(CudaMask.ORDER, CudaMask.PCI_ORDER) // CUDA then numbers GPUs as nvidia-smi does
            .addVariablePrefixes("CUDA_")
            .addApptainerFlags("--nv")
            .slurmResource("gpu")
            .supportsMps(true)
            .build();

    /** Apptainer needs no flag for Gaudi, because it exposes all of {@code /dev}. */
    private static final VendorProfile GAUDI = new ImmutableVendorProfile.Builder()
            .cli(new VendorCli(
                    "hl-smi -Q %s -f csv",
                    "index,module_id,uuid,name,bus_id,driver_version,memory.total",
                    "memory.free,memory.used,utilization.aip",
                    List.of(),
                    "hl-smi topo -c -N"))
            .pciPrefix("1da3:")
            .parser(HlSmi::parse)
            .nouns(new DeviceNouns("card", "slice", "slice"))
            .rules(new GaudiRules())
            .idleMemory(Size.gibibytes(1)) // an idle card reports 672 or 768 MiB
            .deviceVariables(GaudiRules.VARIABLES)
            .visibleDevicesVariable(GaudiRules.MODULES)
            .ownDeviceVariable(GaudiRules.MODULE)
            .addVariablePrefixes("HABANA_")
            .slurmResource("gpu")
            .supportsMps(false)
            .build();

    private static final VendorProfile AMD = new ImmutableVendorProfile.Builder()
            .script(KfdTopology.SCRIPT)
            .pciPrefix("1002:12") // class 12 is accelerators, from the MI300 on; class 03 has servers' own graphics too
            .parser(KfdTopology::parse)
            .nouns(AmdRules.NOUNS)
            .rules(new AmdRules())
            .idleMemory(Size.mebibytes(512)) // the driver keeps about 280 MiB of an MI300X
            .addDeviceVariables(RocmMasks.ROCR)
            .addAllDeviceVariables(RocmMasks.SECOND)
            .visibleDevicesVariable(RocmMasks.ROCR)
            .secondMasks(RocmMasks.SECOND)
            .addVariablePrefixes("HIP_", "HSA_", "RCCL_", "ROCR_")
            .dockerTakesFiles(true)
            .addApptainerFlags("--rocm")
            .slurmResource("gpu")
            .supportsMps(false)
            .build();

    static final Map<Vendor, VendorProfile> PROFILES =
            Map.of(Vendor.NVIDIA, NVIDIA, Vendor.GAUDI, GAUDI, Vendor.AMD, AMD);

    private VendorRegistry() {}
}
