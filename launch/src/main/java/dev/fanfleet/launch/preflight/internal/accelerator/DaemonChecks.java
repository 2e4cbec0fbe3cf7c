package dev.fanfleet.launch.preflight.internal.accelerator;

import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.accelerators.internal.profile.VendorProfile;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Status;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.internal.probe.ProbeFields;
import dev.fanfleet.launch.preflight.internal.probe.ProbeScript;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** NVIDIA's persistence daemon and fabric manager. */
public final class DaemonChecks {
    private static final String NVIDIA_GPUS = VendorProfile.of(Vendor.NVIDIA).pciPrefix();

    private DaemonChecks() {}

    /** Fails on the architectures where it is {@code required}, and warns on the others. */
    public static Check persistence(Predicate<String> required) {
        return ProbeScript.check(
                "persistence daemon",
                "running and enabled",
                DeviceProbeReader.SCRIPT.call("persistence", NVIDIA_GPUS),
                fields -> {
                    if (!fields.has("machine")) {
                        return Verdict.notApplicable("no NVIDIA device");
                    }
                    return daemon(
                            fields,
                            "nvidia-persistenced",
                            required.test(fields.get("machine")) ? Verdict::fail : Verdict::warn);
                });
    }

    public static Check fabricManager() {
        return ProbeScript.check(
                "fabric manager",
                "running where there are NVSwitches",
                DeviceProbeReader.SCRIPT.call("fabric"),
                DaemonChecks::fabric);
    }

    /**
     * A GB200 rack runs the manager on its switches, so a host without NVSwitches is judged only by what its GPUs
     * report.
     */
    private static Verdict fabric(ProbeFields fields) {
        List<String> states = fields.all("fabric").stream()
                .filter(state -> !state.isBlank() && !state.matches("\\[?(N/A|Not Supported).*"))
                .distinct()
                .toList();
        List<String> bad = states.stream()
                .filter(state -> !state.matches("Completed, Success(, (?!Unhealthy).*)?"))
                .toList();
        if (!bad.isEmpty()) {
            Verdict verdict = Verdict.fail("the fabric is " + String.join("; ", bad));
            return fields.has("nvswitch") && !fields.has("running")
                    ? verdict.withRemedy("systemctl enable --now nvidia-fabricmanager")
                    : verdict.withAdvice("Read the fabric manager's log, and check that its version is the driver's.");
        }
        Verdict up = Verdict.pass("the fabric is up");
        if (!fields.has("nvswitch")) {
            return states.isEmpty() ? Verdict.notApplicable("no NVSwitch") : up;
        }
        if (states.isEmpty()) {
            return daemon(fields, "nvidia-fabricmanager", Verdict::fail);
        }
        if (isOutOfSight(fields)) {
            return Verdict.warn("the fabric is up, but its manager cannot be seen from here")
                    .withAdvice("Run this check outside any container, with systemctl or pgrep on the PATH.");
        }
        // The GPUs keep reporting the fabric as up after its manager has stopped.
        Verdict manager = daemon(fields, "nvidia-fabricmanager", fields.has("running") ? Verdict::warn : Verdict::fail);
        return manager.status() == Status.PASS ? up : manager;
    }

    /** Whether a daemon that was not found may run all the same. Where systemd knows its unit, it would have said so. */
    private static boolean isOutOfSight(ProbeFields fields) {
        boolean hasUnit = !fields.find("at-boot").orElse("").matches("|not-found");
        return fields.all("running").contains("unknown")
                || (!fields.has("running") && fields.has("container") && !hasUnit);
    }

    private static Verdict daemon(ProbeFields fields, String unit, Function<String, Verdict> complaint) {
        if (fields.all("running").contains("unknown")) {
            return Verdict.couldNotCheck("neither systemctl nor pgrep is on the PATH");
        }
        if (fields.has("running") && !fields.find("at-boot").orElse("").matches("disabled|masked")) {
            return Verdict.pass("running");
        }
        return complaint
                .apply(fields.has("running") ? "running, but not enabled at boot" : "not running")
                .withRemedy("systemctl enable --now " + unit);
    }
}
