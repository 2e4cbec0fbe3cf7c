package dev.fanfleet.accelerators.internal.profile;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.ComputeCapability;
import dev.fanfleet.accelerators.Mps;
import dev.fanfleet.accelerators.internal.nvidia.NvidiaRules;
import java.util.OptionalInt;

/** The GPU generations that CUDA MPS needs, and how many clients one GPU serves. */
public final class MpsLimits {
    /** The oldest generation that runs MPS. */
    public static final ComputeCapability KEPLER = ComputeCapability.of(3, 5);

    /** The oldest generation that can limit a client's threads or memory. */
    public static final ComputeCapability VOLTA = ComputeCapability.of(7, 0);

    public static final int CLIENTS_BEFORE_VOLTA = 16;
    public static final int CLIENTS_SINCE_VOLTA = 48;
    public static final int MAX_CLIENTS = 60;

    /** The first driver (that of CUDA 13.1) with which Volta and later serve {@link #MAX_CLIENTS}. */
    public static final int DRIVER_FOR_MAX_CLIENTS = 590;

    private MpsLimits() {}

    /** The oldest generation that supports these settings. */
    public static ComputeCapability minCapability(Mps mps) {
        boolean limitsClients = mps.threadPercentage().isPresent()
                || mps.memoryLimit().isPresent()
                || !mps.memoryLimits().isEmpty();
        return limitsClients ? VOLTA : KEPLER;
    }

    /** Empty if the GPU's generation is unknown. */
    public static OptionalInt clientLimit(Accelerator gpu) {
        int sinceVolta = NvidiaRules.driverAtLeast(gpu, DRIVER_FOR_MAX_CLIENTS) ? MAX_CLIENTS : CLIENTS_SINCE_VOLTA;
        return gpu.computeCapability().stream()
                .mapToInt(capability -> capability.compareTo(VOLTA) < 0 ? CLIENTS_BEFORE_VOLTA : sinceVolta)
                .findFirst();
    }
}
