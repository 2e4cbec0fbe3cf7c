package dev.fanfleet.accelerators.internal.mps;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.ComputeCapability;
import dev.fanfleet.accelerators.Mps;
import dev.fanfleet.accelerators.internal.device.DeviceNames;
import dev.fanfleet.accelerators.internal.profile.MpsLimits;
import dev.fanfleet.accelerators.internal.profile.RankAssignment;
import dev.fanfleet.accelerators.internal.profile.VendorProfile;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.value.Require;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;

/** Validates MPS settings. If a GPU's generation is unknown, it is accepted, and the daemon decides. */
public final class MpsRules {
    public static final String DEFAULT_DIRECTORY = "/tmp";

    /** The template for mktemp. */
    static final String PRIVATE_NAME = "/ff-mps.XXXXXX";

    /** A socket's address holds 107 bytes, and the daemon appends "/control_privileged". */
    private static final int LONGEST_PIPE_DIRECTORY = 87;

    private MpsRules() {}

    public static void validate(Mps mps) {
        mps.threadPercentage().ifPresent(percent -> Require.between("threadPercentage", percent, 1, 100));
        mps.memoryLimit().ifPresent(limit -> requireMebibytes("memoryLimit", limit));
        mps.memoryLimits().forEach((uuid, limit) -> {
            DeviceNames.requireUuid("a UUID in memoryLimits", uuid);
            requireMebibytes("memoryLimits", limit);
        });
        Require.positive("timeLimit", mps.timeLimit());
        requireDirectory("directory", mps.directory(), LONGEST_PIPE_DIRECTORY - (PRIVATE_NAME + "/pipe999").length());
        mps.sitePipeDirectory().ifPresent(directory -> {
            requireDirectory("sitePipeDirectory", directory, LONGEST_PIPE_DIRECTORY);
            String instead = "must be false with a sitePipeDirectory; put " + Mps.INDEX + " in that instead";
            Require.that(!mps.daemonPerGpu(), "daemonPerGpu", true, instead);
            boolean unset = mps.directory().equals(DEFAULT_DIRECTORY);
            Require.that(unset, "directory", mps.directory(), "must not be set with a sitePipeDirectory");
        });
    }

    private static void requireMebibytes(String field, Size limit) {
        Require.that(
                limit.toBytes() > 0 && Size.mebibytes(limit.toMebibytes()).equals(limit),
                field,
                limit.toBytes() + " B",
                "must be a positive whole number of MiB");
    }

    private static void requireDirectory(String field, String directory, int longest) {
        Require.absolutePath(field, directory);
        Require.that(
                directory.getBytes(StandardCharsets.UTF_8).length <= longest,
                field,
                directory,
                "must be at most " + longest + " bytes long, to fit a socket's address");
        Require.that(
                directory.chars().noneMatch(c -> ":,=\"$`\\".indexOf(c) >= 0),
                field,
                directory,
                "must hold none of : , = \" $ ` \\, which container runtimes interpret");
    }

    public static void requireSupported(Mps mps, List<Accelerator> gpus) {
        for (Accelerator gpu : gpus) {
            Require.that(
                    VendorProfile.of(gpu.vendor()).supportsMps(), "a device for MPS", gpu, "must be an NVIDIA GPU");
            Require.that(gpu.uuid().isPresent(), "a GPU for MPS", gpu, "must have a known UUID");
            requireGeneration(gpu, MpsLimits.KEPLER, "MPS");
            mps.threadPercentage().ifPresent(unused -> requireGeneration(gpu, MpsLimits.VOLTA, "threadPercentage"));
            memoryLimit(mps, gpu).ifPresent(limit -> {
                requireGeneration(gpu, MpsLimits.VOLTA, "memoryLimit");
                Size total = gpu.totalMemory().orElse(limit);
                Require.that(
                        limit.compareTo(total) <= 0,
                        "memoryLimit",
                        limit,
                        "must not exceed the " + total + " of " + gpu);
            });
            if (hasSiteDaemonPerGpu(mps)) {
                Require.that(
                        gpu.index().isPresent() && gpu.parent().isEmpty(),
                        "a device for " + mps.sitePipeDirectory().orElseThrow(),
                        gpu,
                        "must be a whole GPU with a known index");
            }
        }
        // An MPS server is one CUDA process, and a process cannot reliably use a slice together with another device.
        Require.that(
                gpus.size() == 1
                        || mps.daemonPerGpu()
                        || mps.sitePipeDirectory().isPresent()
                        || gpus.stream().allMatch(gpu -> gpu.parent().isEmpty()),
                "daemonPerGpu",
                false,
                "must be true for " + gpus + ", as each MIG slice needs a daemon of its own");
        List<String> uuids = gpus.stream().map(Accelerator::id).toList();
        mps.memoryLimits()
                .keySet()
                .forEach(uuid -> Require.that(
                        uuids.contains(uuid), "a UUID in memoryLimits", uuid, "must be one of the selected " + uuids));
    }

    private static void requireGeneration(Accelerator gpu, ComputeCapability least, String purpose) {
        ComputeCapability capability = gpu.computeCapability().orElse(least);
        String rule = "must be " + least + " or more for " + purpose;
        Require.that(capability.compareTo(least) >= 0, "the compute capability of " + gpu, capability, rule);
    }

    static boolean hasSiteDaemonPerGpu(Mps mps) {
        return mps.sitePipeDirectory().orElse("").contains(Mps.INDEX);
    }

    static Optional<Size> memoryLimit(Mps mps, Accelerator gpu) {
        return Optional.ofNullable(mps.memoryLimits().get(gpu.id())).or(mps::memoryLimit);
    }

    public static List<Accelerator> spread(List<Accelerator> gpus, int ranks) {
        Require.positive("ranks", ranks);
        int most = RankAssignment.maxRanksPerDevice(ranks, gpus.size());
        for (Accelerator gpu : gpus) {
            int limit = MpsLimits.clientLimit(gpu).orElse(most);
            String reason = ", as " + gpu + " serves " + limit + " MPS clients";
            Require.that(most <= limit, "ranks", ranks, "must be at most " + limit * gpus.size() + reason);
        }
        return RankAssignment.positions(ranks, gpus.size()).mapToObj(gpus::get).toList();
    }
}
