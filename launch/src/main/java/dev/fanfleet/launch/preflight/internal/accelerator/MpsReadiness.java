package dev.fanfleet.launch.preflight.internal.accelerator;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.ComputeCapability;
import dev.fanfleet.accelerators.Mps;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.accelerators.internal.profile.MpsLimits;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Inspection;
import dev.fanfleet.launch.preflight.Probe;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.internal.probe.Facts;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The GPUs can do what the settings ask, and a private daemon could start or the site's daemons answer. */
public record MpsReadiness(Mps mps) implements Check {
    @Override
    public String name() {
        return "MPS";
    }

    @Override
    public String wanted() {
        return mps.sitePipeDirectory()
                .map(pipes -> "daemons that answer at " + pipes)
                .orElse("ready to start");
    }

    @Override
    public void inspect(Inspection inspection) {
        Map<String, Probe> probes = new HashMap<>();
        Facts.byHost(inspection.probe(Devices.PROBE))
                .forEach((host, facts) -> inspection.report(host, new Devices(facts).judge(Vendor.NVIDIA, inventory -> {
                            if (inventory.cards().isEmpty()) {
                                return Verdict.fail("no NVIDIA GPU");
                            }
                            probes.put(host, probe(inventory.cards()));
                            return judgeGpus(inventory.cards());
                        })));
        Facts.byHost(inspection.probe(probes)).forEach((host, facts) -> inspection.report(host, judgeDaemons(facts)));
    }

    private Verdict judgeGpus(List<Accelerator> gpus) {
        ComputeCapability least = MpsLimits.minCapability(mps);
        Optional<ComputeCapability> oldest =
                gpus.stream().flatMap(gpu -> gpu.computeCapability().stream()).min(Comparator.naturalOrder());
        if (oldest.isPresent() && oldest.get().compareTo(least) < 0) {
            return Verdict.fail("compute capability " + oldest.get() + ", where these settings need " + least);
        }
        if (gpus.stream().flatMap(gpu -> gpu.computeMode().stream()).anyMatch("Prohibited"::equalsIgnoreCase)) {
            return Verdict.fail("compute mode Prohibited").withRemedy("nvidia-smi -c DEFAULT # until the next reboot");
        }
        return gpus.stream().allMatch(gpu -> gpu.computeCapability().isPresent())
                ? Verdict.pass("ready")
                : Verdict.couldNotCheck("nvidia-smi did not tell the compute capability");
    }

    private Probe probe(List<Accelerator> gpus) {
        Stream<String> sitePipes = mps.sitePipeDirectory().stream()
                .flatMap(pipes -> gpus.stream()
                        .map(gpu -> pipes.replace(
                                Mps.INDEX, Integer.toString(gpu.index().orElse(0)))))
                .distinct();
        String parent = mps.sitePipeDirectory().isPresent() ? "" : mps.directory();
        return Devices.SCRIPT.call(
                "mps", Stream.concat(Stream.of(parent), sitePipes).toList());
    }

    private static Verdict judgeDaemons(Facts facts) {
        if (facts.has("missing")) {
            return Verdict.fail("no " + facts.get("missing")).withAdvice("Install the driver's compute utilities.");
        }
        if (facts.has("unwritable")) {
            return Verdict.fail("cannot write in " + facts.get("unwritable")).withAdvice("Give Mps another directory.");
        }
        return facts.has("silent")
                ? Verdict.fail("no daemon answers at " + String.join(", ", facts.all("silent")))
                        .withAdvice("Start the site's daemons.")
                : Verdict.pass("ready");
    }
}
