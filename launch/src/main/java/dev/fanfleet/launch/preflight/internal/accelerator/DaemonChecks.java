package dev.fanfleet.launch.preflight.internal.accelerator;

import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.accelerators.internal.profile.VendorProfile;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Status;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.internal.probe.Facts;
import dev.fanfleet.launch.preflight.internal.probe.Script;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** NVIDIA's persistence daemon and fabric manager. */
public final class DaemonChecks {
    private static final String NVIDIA_GPUS = VendorProfile.of(Vendor.NVIDIA).pciPrefix();

    private DaemonChecks() {}

    /** Fails on the architectures where it is {@code required}, and warns on the others. */
    public static Check persistence(Predicate<String> required) {
        return Script.check(
                "persistence daemon", "running and enabled", Devices.SCRIPT.call("persistence", NVIDIA_GPUS), facts -> {
                    if (!facts.has("machine")) {
                        return Verdict.notApplicable("no NVIDIA device");
                    }
                    return daemon(
                            facts,
                            "nvidia-persistenced",
                            required.test(facts.get("machine")) ? Verdict::fail : Verdict::warn);
                });
    }

    public static Check fabricManager() {
        return Script.check(
                "fabric manager",
                "running where there are NVSwitches",
                Devices.SCRIPT.call("fabric"),
                DaemonChecks::fabric);
    }

    /** A GB200 rack runs the manager on its switches, so on a host without NVSwitches only the GPUs' word counts. */
    private static Verdict fabric(Facts facts) {
        List<String> states = facts.all("fabric").stream()
                .filter(state -> !state.isBlank() && !state.matches("\\[?(N/A|Not Supported).*"))
                .distinct()
                .toList();
        List<String> bad = states.stream()
                .filter(state -> !state.matches("Completed, Success(, (?!Unhealthy).*)?"))
                .toList();
        if (!bad.isEmpty()) {
            Verdict verdict = Verdict.fail("the fabric is " + String.join("; ", bad));
            return facts.has("nvswitch") && !facts.has("running")
                    ? verdict.withRemedy("systemctl enable --now nvidia-fabricmanager")
                    : verdict.withAdvice("Read the fabric manager's log, and see that its version is the driver's.");
        }
        Verdict up = Verdict.pass("the fabric is up");
        if (!facts.has("nvswitch")) {
            return states.isEmpty() ? Verdict.notApplicable("no NVSwitch") : up;
        }
        if (states.isEmpty()) {
            return daemon(facts, "nvidia-fabricmanager", Verdict::fail);
        }
        // The GPUs go on reporting a fabric that came up, after its manager has stopped.
        Verdict manager = daemon(facts, "nvidia-fabricmanager", facts.has("running") ? Verdict::warn : Verdict::fail);
        return manager.status() == Status.PASS ? up : manager;
    }

    private static Verdict daemon(Facts facts, String unit, Function<String, Verdict> complaint) {
        if (facts.all("running").contains("unknown")) {
            return Verdict.couldNotCheck("neither systemctl nor pgrep is on the PATH");
        }
        if (facts.has("running") && !facts.find("at-boot").orElse("").matches("disabled|masked")) {
            return Verdict.pass("running");
        }
        return complaint
                .apply(facts.has("running") ? "running, but not enabled at boot" : "not running")
                .withRemedy("systemctl enable --now " + unit);
    }
}
