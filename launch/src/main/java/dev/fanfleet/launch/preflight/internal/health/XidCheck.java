package dev.fanfleet.launch.preflight.internal.health;

import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.accelerators.internal.profile.VendorProfile;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.internal.probe.ProbeFields;
import dev.fanfleet.launch.preflight.internal.probe.ProbeScript;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The errors that NVIDIA's driver has logged, judged as in NVIDIA's catalogue of Xids. It does not call nvidia-smi,
 * which often hangs after just these errors.
 */
public final class XidCheck {
    private static final Pattern LINE = Pattern.compile("Xid \\((?:PCI:)?([\\p{XDigit}:]+)[.\\d]*\\): (\\d{1,9})(.*)");
    private static final Set<Integer> NEED_RESET =
            Set.of(46, 48, 62, 64, 74, 95, 109, 110, 119, 120, 136, 140, 143, 155, 156, 158);
    private static final Set<Integer> NEED_REBOOT = Set.of(79, 151);

    /** Not an error, but a change in what the driver asks for: "... changed from 0x0 (None) to 0x1 (GPU Reset Required)". */
    private static final int RECOVERY_ACTION = 154;

    private record Xid(int code, String text) {
        boolean endsRecovery() {
            return code == RECOVERY_ACTION && text.contains("to 0x0 ");
        }

        boolean needsReboot() {
            return NEED_REBOOT.contains(code) || (code == RECOVERY_ACTION && text.matches(".* to .*Reboot.*"));
        }

        /** NVLink's Xids, 144 to 150, say themselves whether they are "Fatal" or "Nonfatal". */
        boolean isFatal() {
            return needsReboot()
                    || NEED_RESET.contains(code)
                    || (code == RECOVERY_ACTION && !endsRecovery())
                    || (code >= 144 && code <= 150 && text.contains(" Fatal"));
        }
    }

    private XidCheck() {}

    public static Check check() {
        ProbeScript script = new ProbeScript(XidCheck.class, "health.sh");
        return ProbeScript.check(
                "Xid errors",
                "none fatal since boot",
                script.call("xids", VendorProfile.of(Vendor.NVIDIA).pciPrefix()),
                XidCheck::judge);
    }

    private static Verdict judge(ProbeFields fields) {
        if (!fields.has("log")) {
            return Verdict.notApplicable("no NVIDIA device");
        }
        Map<String, List<Xid>> byGpu = new TreeMap<>();
        for (String line : fields.all("xid")) {
            Matcher xid = LINE.matcher(line);
            if (xid.find()) {
                byGpu.computeIfAbsent(xid.group(1) + ".0", unused -> new ArrayList<>())
                        .add(new Xid(Integer.parseInt(xid.group(2)), xid.group(3)));
            }
        }
        byGpu.values().removeIf(xids -> xids.stream().noneMatch(Xid::isFatal));
        if (!byGpu.isEmpty()) {
            return Verdicts.join(byGpu.entrySet().stream()
                    .map(gpu -> Verdicts.about("GPU at " + gpu.getKey(), judge(gpu.getKey(), gpu.getValue())))
                    .toList());
        }
        return fields.get("log").equals("whole")
                ? Verdict.pass("none")
                : Verdict.warn("none, but the kernel's log no longer goes back to the boot");
    }

    /** The Xids are in the order in which each was last logged. */
    private static Verdict judge(String address, List<Xid> xids) {
        List<Xid> open = new ArrayList<>();
        for (Xid xid : xids) {
            if (xid.endsRecovery()) {
                open.clear();
            } else if (xid.isFatal()) {
                open.add(xid);
            }
        }
        if (open.isEmpty()) {
            return Verdict.warn(codes(xids) + ", from which it has recovered")
                    .withAdvice("Report the GPU to the provider if it happens again.");
        }
        return Verdict.fail(codes(open))
                .withAdvice(
                        open.stream().anyMatch(Xid::needsReboot)
                                ? Actions.REBOOT
                                : Actions.reset(address) + " The log keeps an Xid until the next boot.");
    }

    private static String codes(List<Xid> xids) {
        return xids.stream()
                .filter(Xid::isFatal)
                .map(xid -> "" + xid.code())
                .distinct()
                .collect(Collectors.joining(", ", "Xid ", ""));
    }
}
