package dev.fanfleet.launch.preflight.internal.health;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Inspection;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.internal.probe.NamedCheck;
import dev.fanfleet.launch.preflight.internal.probe.ProbeFields;
import dev.fanfleet.launch.preflight.internal.probe.Probes;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** The links of the GPUs to one another and to their host. */
public final class LinkChecks {
    private static final String WIDTH = "pcie.link.width.current";
    private static final String FULL_WIDTH = "pcie.link.width.max";

    private LinkChecks() {}

    public static Check betweenGpus() {
        return HostGpus.check(
                "GPU links",
                "all up, at full speed",
                HostGpus.probe("mig.mode.current", NvLinks.COMMAND),
                (host, gpu) -> gpu.vendor().equals(Vendor.AMD) ? XgmiLinks.judge(host, gpu) : NvLinks.judge(host, gpu));
    }

    public static Check pcieWidth() {
        return new NamedCheck("PCIe width", "as wide as for any GPU of the model", LinkChecks::inspectWidths);
    }

    /** Some hosts have narrow slots by design, so only a GPU that is narrower than another of its model fails. */
    private static void inspectWidths(Inspection inspection) {
        Map<String, HostGpus> hosts = new LinkedHashMap<>();
        Probes.forEachHost(
                inspection,
                HostGpus.probe(WIDTH + "," + FULL_WIDTH),
                (host, output) -> hosts.put(host, HostGpus.read(new ProbeFields(output))));
        Map<Optional<String>, Long> widest = new HashMap<>();
        hosts.values().stream()
                .flatMap(host -> host.cards().stream())
                .forEach(gpu -> new GpuField(gpu, WIDTH)
                        .number()
                        .ifPresent(width -> widest.merge(gpu.model(), width, Math::max)));
        hosts.forEach((host, gpus) ->
                inspection.report(host, gpus.judge(gpu -> judgeWidth(gpu, widest.getOrDefault(gpu.model(), 0L)))));
    }

    private static Verdict judgeWidth(Accelerator gpu, long widest) {
        return new GpuField(gpu, WIDTH).judgeNumber(width -> {
            if (width == 0) {
                return Verdict.notApplicable("the width is hidden, as in some virtual machines");
            }
            if (width < widest) {
                return Verdict.fail("x" + width + ", where others have x" + widest)
                        .withAdvice(Actions.REBOOT);
            }
            long full = new GpuField(gpu, FULL_WIDTH).number().orElse(width);
            return width < full
                    ? Verdict.warn("x" + width + " of x" + full)
                            .withAdvice("Unless the slot is that narrow: " + Actions.REBOOT)
                    : Verdict.pass("x" + width);
        });
    }
}
