package dev.fanfleet.launch.preflight.internal.health;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Status;
import dev.fanfleet.launch.preflight.Verdict;

/** What each NVIDIA GPU says of its place in an NVSwitch fabric. */
public final class FabricCheck {
    private static final String STATE = "fabric.state";
    private static final String STATUS = "fabric.status";
    private static final String SUMMARY = "fabric.health.summary";
    private static final String ADVICE = "Read the fabric manager's log. " + Actions.REBOOT;

    private FabricCheck() {}

    public static Check check() {
        return HostGpus.check(
                "fabric health",
                "every GPU registered and healthy",
                HostGpus.probe(String.join(",", STATE, STATUS, SUMMARY)),
                (host, gpu) -> judge(gpu));
    }

    private static Verdict judge(Accelerator gpu) {
        GpuField state = new GpuField(gpu, STATE);
        if (state.isMissing() || state.isUnsupported()) {
            return Verdict.notApplicable("no fabric is reported");
        }
        String status = gpu.properties().getOrDefault(STATUS, "");
        Verdict registration = state.judgeText(text -> text.equals("Completed") && status.equals("Success")
                ? Verdict.pass("registered")
                : Verdict.fail("its registration is " + text + ", " + status).withAdvice(ADVICE));
        if (registration.status() != Status.PASS) {
            return registration;
        }
        GpuField summary = new GpuField(gpu, SUMMARY);
        if (summary.isMissing() || summary.isUnsupported()) {
            return Verdict.notApplicable("registered, but no health is reported");
        }
        return summary.judgeText(text -> switch (text) {
            case "Healthy" -> Verdict.pass("healthy");
            case "Unhealthy" -> Verdict.fail("unhealthy").withAdvice(ADVICE);
            case "Limited Capacity" -> Verdict.warn("limited capacity").withAdvice(ADVICE);
            default -> summary.unreadable(text);
        });
    }
}
