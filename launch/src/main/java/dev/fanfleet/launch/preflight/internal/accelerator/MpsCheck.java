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
import dev.fanfleet.launch.preflight.internal.probe.NamedCheck;
import dev.fanfleet.launch.preflight.internal.probe.ProbeFields;
import dev.fanfleet.launch.preflight.internal.probe.Probes;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Checks that the GPUs support the MPS settings, and that a private daemon could start or the site's daemons answer.
 */
public record MpsCheck(Mps mps) {
    public Check check() {
        String wanted = mps.sitePipeDirectory()
                .map(pipes -> "daemons that answer at " + pipes)
                .orElse("ready to start");
        return new NamedCheck("MPS", wanted, this::inspect);
    }

    private void inspect(Inspection inspection) {
        Map<String, Probe> probes = new HashMap<>();
        Probes.forEachHost(inspection, DeviceProbeReader.PROBE, (host, output) -> {
            List<Accelerator> gpus = new DeviceProbeReader(new ProbeFields(output))
                    .inventory(Vendor.NVIDIA)
                    .cards();
            if (gpus.isEmpty()) {
                inspection.report(host, Verdict.fail("no NVIDIA GPU"));
            } else {
                probes.put(host, probe(gpus));
                inspection.report(host, judgeGpus(gpus));
            }
        });
        ProbeFields.byHost(inspection.probe(probes))
                .forEach((host, fields) -> inspection.report(host, judgeDaemons(fields)));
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
                : Verdict.couldNotCheck("nvidia-smi did not report the compute capability");
    }

    private Probe probe(List<Accelerator> gpus) {
        if (mps.sitePipeDirectory().isEmpty()) {
            return DeviceProbeReader.SCRIPT.call("mps", mps.directory());
        }
        String pipes = mps.sitePipeDirectory().get();
        Stream<String> sitePipes = gpus.stream()
                .map(gpu -> pipes.replace(Mps.INDEX, "" + gpu.index().orElse(0)));
        return DeviceProbeReader.SCRIPT.call("mps", "", sitePipes.distinct().toList());
    }

    private static Verdict judgeDaemons(ProbeFields fields) {
        if (fields.has("missing")) {
            return Verdict.fail("no " + fields.get("missing")).withAdvice("Install the driver's compute utilities.");
        }
        if (fields.has("unwritable")) {
            return Verdict.fail("cannot write in " + fields.get("unwritable"))
                    .withAdvice("Give Mps another directory.");
        }
        return fields.has("silent")
                ? Verdict.fail("no daemon answers at " + String.join(", ", fields.all("silent")))
                        .withAdvice("Start the site's daemons.")
                : Verdict.pass("ready");
    }
}
