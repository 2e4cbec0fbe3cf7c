package dev.fanfleet.launch.preflight.internal.accelerator;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.SelectionException;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Status;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.internal.probe.Majority;
import dev.fanfleet.launch.preflight.internal.probe.NamedCheck;
import dev.fanfleet.launch.preflight.internal.probe.ProbeFields;
import dev.fanfleet.launch.preflight.internal.probe.ProbeScript;
import dev.fanfleet.launch.preflight.internal.probe.Probes;
import dev.fanfleet.launch.preflight.internal.probe.Versions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;

/** Which devices a host has, and their state. */
public final class DeviceChecks {
    private static final String LOST =
            "Look for Xid or driver errors in dmesg. A lost device needs a power cycle or replacing.";
    private static final String RECOVERY =
            "End the jobs on the host. Then do what the driver asks: nvidia-smi --gpu-reset, or a reboot.";

    private static final Verdict NO_ANSWER = Verdict.couldNotCheck("no device answers");
    private static final Verdict NOT_REPORTED = Verdict.couldNotCheck("the tool did not report it");

    private DeviceChecks() {}

    public static Check health() {
        return ProbeScript.check(
                "device health", "no lost device, and working tools", DeviceProbeReader.PROBE, fields -> {
                    DeviceProbeReader devices = new DeviceProbeReader(fields);
                    List<String> faults = devices.faults();
                    if (!faults.isEmpty()) {
                        return Verdict.fail(String.join("; ", faults)).withAdvice(advice(faults));
                    }
                    List<String> unlisted = devices.unlisted();
                    if (!unlisted.isEmpty()) {
                        return Verdict.warn(String.join("; ", unlisted))
                                .withAdvice("Unless the others are hidden from this shell on purpose, they are lost. "
                                        + LOST);
                    }
                    return devices.cards().isEmpty()
                            ? Verdict.notApplicable("no accelerator")
                            : Verdict.pass("no fault");
                });
    }

    private static String advice(List<String> faults) {
        if (faults.stream().allMatch(fault -> fault.contains("asks for recovery"))) {
            return RECOVERY;
        }
        return faults.stream().allMatch(fault -> fault.contains("bad memory"))
                ? "End the jobs on the host, and reboot it. If the fault stays, report the GPU."
                : "Check that the driver is installed and loaded. " + LOST;
    }

    public static Check count(Vendor vendor, int expected) {
        Require.between("count", expected, 0, Integer.MAX_VALUE);
        return DeviceProbeReader.checkInventory(vendor + " device count", "" + expected, vendor, inventory -> {
            int count = inventory.cards().size();
            Verdict verdict = count == expected ? Verdict.pass("" + count) : Verdict.fail("" + count);
            return count < expected ? verdict.withAdvice(LOST) : verdict;
        });
    }

    public static Check sameCount() {
        return same(
                "device count",
                "at least one, and as many on all hosts",
                cards -> Optional.of(MessageText.count(cards.size(), "card")),
                Verdict.fail("no accelerator").withAdvice("Install the cards' driver, or leave this host out."),
                LOST);
    }

    public static Check sameDriver() {
        return same(
                "same driver",
                "one version on all hosts",
                DeviceChecks::driver,
                Verdict.notApplicable("no accelerator"),
                "Install the same driver on all hosts, and reboot.");
    }

    private static Check same(
            String name,
            String wanted,
            Function<List<Accelerator>, Optional<String>> property,
            Verdict withoutCards,
            String advice) {
        return new NamedCheck(name, wanted, inspection -> {
            Map<String, String> values = new LinkedHashMap<>();
            Probes.forEachHost(inspection, DeviceProbeReader.PROBE, (host, output) -> {
                DeviceProbeReader devices = new DeviceProbeReader(new ProbeFields(output));
                List<Accelerator> cards = devices.cards();
                if (cards.isEmpty()) {
                    inspection.report(host, devices.faults().isEmpty() ? withoutCards : NO_ANSWER);
                } else {
                    property.apply(cards)
                            .ifPresentOrElse(
                                    value -> values.put(host, value), () -> inspection.report(host, NOT_REPORTED));
                }
            });
            Majority<String> majority = Majority.of(values.values());
            values.forEach((host, value) -> {
                Verdict verdict = majority.judge(value);
                inspection.report(host, verdict.status() == Status.PASS ? verdict : verdict.withAdvice(advice));
            });
        });
    }

    public static Check minDriver(Vendor vendor, String minimum) {
        Versions.require("minimum", minimum);
        return DeviceProbeReader.checkCards(
                vendor + " driver",
                minimum + " or later",
                vendor,
                cards -> driver(cards)
                        .map(version -> Versions.atLeast(version, minimum)
                                ? Verdict.pass(version)
                                : Verdict.fail(version).withAdvice("Install a newer driver, and reboot."))
                        .orElse(NOT_REPORTED));
    }

    private static Optional<String> driver(List<Accelerator> cards) {
        return cards.stream().flatMap(card -> card.driverVersion().stream()).findFirst();
    }

    /** The mode is as {@code nvidia-smi} prints it. */
    public static Check computeMode(String wanted) {
        return DeviceProbeReader.checkCards("compute mode", wanted, Vendor.NVIDIA, cards -> {
            List<String> others = cards.stream()
                    .flatMap(card -> card.computeMode().stream())
                    .filter(mode -> !mode.equalsIgnoreCase(wanted))
                    .toList();
            if (!others.isEmpty()) {
                // The mode is given by name. The number 1, which older runbooks use, means the removed exclusive-thread
                // mode.
                return Verdict.fail(String.join(" or ", new TreeSet<>(others)) + " on " + others.size() + " of "
                                + MessageText.count(cards.size(), "GPU"))
                        .withRemedy("nvidia-smi -c " + wanted.toUpperCase(Locale.ROOT) + " # until the next reboot");
            }
            return cards.stream().allMatch(card -> card.computeMode().isPresent())
                    ? Verdict.pass(wanted)
                    : NOT_REPORTED;
        });
    }

    /** The devices that the shell was granted meet the selector. */
    public static Check selectable(DeviceSelector selector) {
        return DeviceProbeReader.checkInventory("devices", selector.toString(), selector.vendor(), inventory -> {
            try {
                return Verdict.pass(
                        MessageText.count(selector.select(inventory).devices().size(), "device"));
            } catch (SelectionException e) {
                String firstLine = String.valueOf(e.getMessage()).split("\n", 2)[0];
                return Verdict.fail(firstLine);
            }
        });
    }
}
