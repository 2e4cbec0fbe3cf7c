package dev.fanfleet.launch.preflight;

import dev.fanfleet.core.Mount;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.preflight.internal.directory.MountChecks;
import dev.fanfleet.launch.preflight.internal.engine.ClockOffset;
import dev.fanfleet.launch.preflight.internal.probe.NamedCheck;
import dev.fanfleet.launch.preflight.internal.probe.ProbeFields;
import dev.fanfleet.launch.preflight.internal.probe.Probes;
import dev.fanfleet.launch.preflight.internal.throughput.Readers;
import dev.fanfleet.launch.preflight.internal.throughput.Reading;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Measures direct reads on all hosts at once. A round reaches only some hosts at a time, so one round leaves readers
 * that wait for a common start, and a later one collects what they logged.
 *
 * @param planned in MB/s
 */
record ReadThroughputCheck(Mount mount, double planned, Consumer<Duration> sleep) {
    private static final int TOLERANCE_PERCENT = 10;
    private static final Duration LEAST_LEAD = Duration.ofSeconds(2);

    ReadThroughputCheck {
        Require.that(
                planned > 0 && Double.isFinite(planned), "megabytesPerSecond", planned, "must be a number above 0");
    }

    Check check() {
        String wanted = speed(planned, 5) + ", or at most " + TOLERANCE_PERCENT + "% less, on all hosts at once";
        return new NamedCheck("reading " + mount.dataset(), wanted, this::inspect);
    }

    private void inspect(Inspection inspection) {
        // Other probes would hold up the start, and another dataset's readers would share the host's bandwidth.
        inspection.waitUntilAlone();
        List<String> mounted = hostsWithDataset(inspection);
        Instant asked = Timekeeper.SYSTEM.now();
        Map<String, ProbeFields> devices = withoutErrors(
                inspection, probe(inspection, mounted, host -> Readers.SCRIPT.call("find_device", mount.path())));
        if (devices.isEmpty()) {
            return;
        }
        // The next round should take about as long as that one.
        Duration lead = Duration.between(asked, Timekeeper.SYSTEM.now())
                .abs()
                .multipliedBy(2)
                .plus(LEAST_LEAD);
        Map<String, Reading> readings = measure(inspection, devices, lead);
        int expected = Math.max(inspection.hosts().size(), mount.hosts().size());
        devices.forEach((host, device) -> {
            Reading reading = readings.get(host);
            if (reading != null) {
                inspection.report(host, judge(reading, readings.values(), expected, device.number("percent-used")));
            }
        });
    }

    private List<String> hostsWithDataset(Inspection inspection) {
        List<String> hosts = new ArrayList<>();
        ProbeFields.byHost(inspection.probe(MountChecks.probe(mount)))
                .forEach((host, fields) -> MountChecks.failure(fields)
                        .ifPresentOrElse(failure -> inspection.report(host, failure), () -> hosts.add(host)));
        return hosts;
    }

    private Map<String, Reading> measure(Inspection inspection, Map<String, ProbeFields> devices, Duration lead) {
        String stem = "/tmp/.fanfleet-preflight-" + UUID.randomUUID() + "-";
        Function<String, String> log = host -> stem + inspection.hosts().indexOf(host);
        Function<String, Readers> readers = host -> {
            ProbeFields device = Objects.requireNonNull(devices.get(host));
            return Readers.of(device.get("device"), device.number("mebibytes"), planned);
        };
        inspection.cleanUpWith(Probes.each(devices.keySet(), host -> Readers.SCRIPT.call("stop", log.apply(host))));

        Instant start = Timekeeper.SYSTEM.now().plus(lead);
        Map<String, ProbeFields> scheduled = probe(inspection, devices.keySet(), host -> {
            ClockOffset clock = inspection.host(host).clockOffset();
            long startThere = start.toEpochMilli() + (clock.least() + clock.most()) / 2;
            return readers.apply(host).schedule(log.apply(host), startThere, lead);
        });
        // The readers read the clock in that round only, so these bounds hold even if it is set later.
        Map<String, ClockOffset> clocks = new HashMap<>();
        scheduled
                .keySet()
                .forEach(host -> clocks.put(host, inspection.host(host).clockOffset()));
        Duration untilStart = Duration.between(Timekeeper.SYSTEM.now(), start);
        sleep.accept(Collections.max(List.of(untilStart, Duration.ZERO)).plus(Readers.READING_TIME));

        Map<String, ProbeFields> logs = withoutErrors(
                inspection,
                probe(inspection, clocks.keySet(), host -> Readers.SCRIPT.call("collect", log.apply(host))));
        Map<String, Reading> readings = new HashMap<>();
        clocks.forEach((host, clock) -> {
            ProbeFields fields = logs.get(host);
            if (fields != null && fields.has("ended")) {
                readings.put(host, Reading.of(fields, readers.apply(host), clock));
            } else if (fields != null) {
                String said = fields.find("said").map(text -> ": " + text).orElse("");
                inspection.report(host, Verdict.couldNotCheck("the readers did not finish" + said));
            }
        });
        return readings;
    }

    private static Map<String, ProbeFields> probe(
            Inspection inspection, Collection<String> hosts, Function<String, Probe> probe) {
        return ProbeFields.byHost(inspection.probe(Probes.each(hosts, probe)));
    }

    /** Reports the hosts on which dd failed, and gives the others. */
    private static Map<String, ProbeFields> withoutErrors(Inspection inspection, Map<String, ProbeFields> answers) {
        Map<String, ProbeFields> others = new HashMap<>();
        answers.forEach((host, fields) -> fields.find("error")
                .ifPresentOrElse(error -> inspection.report(host, judgeError(error)), () -> others.put(host, fields)));
        return others;
    }

    private static Verdict judgeError(String error) {
        boolean pastTheEnd = error.contains("records in") || error.contains("cannot skip");
        if (pastTheEnd || error.contains("Input/output error")) {
            String cause = pastTheEnd ? "the device ends before its file system" : error;
            return Verdict.fail("a read failed: " + cause)
                    .withAdvice("Look at the kernel's log, the volume's attachment and its iSCSI sessions.");
        }
        return Verdict.couldNotCheck("dd cannot read the device with direct I/O: " + error);
    }

    private Verdict judge(Reading reading, Collection<Reading> all, int expected, long percentUsed) {
        String found = speed(reading.megabytesPerSecond(), 3) + " of " + speed(planned, 5) + " planned";
        if (all.size() < expected) {
            return Verdict.couldNotCheck(found + ", but only " + all.size() + " of " + expected + " hosts read")
                    .withAdvice("Readers of a volume share its speed. Run the check with every host of the dataset.");
        }
        if (!all.stream().allMatch(reading::coveredBy)) {
            return Verdict.couldNotCheck(found + ", but the hosts are not proven to have read at the same time")
                    .withAdvice("A host started late, or its round trips are too slow to tell. Run the check again.");
        }
        if (reading.megabytesPerSecond() < planned * (100 - TOLERANCE_PERCENT) / 100) {
            return Verdict.fail(found)
                    .withAdvice(
                            "See whether the volume is still hydrating, whether an Ultra High Performance volume has"
                                    + " a single path (multipath -ll), whether other jobs read it, and whether the shape's"
                                    + " own ceiling is lower.");
        }
        return Verdict.pass(found + ", with " + MessageText.count(all.size(), "host") + " reading"
                + (percentUsed < 50 ? "; most of the file system is empty" : ""));
    }

    /** With few digits, hosts of nearly the same speed share a line of the report. */
    private static String speed(double megabytesPerSecond, int digits) {
        BigDecimal rounded = BigDecimal.valueOf(megabytesPerSecond).round(new MathContext(digits, RoundingMode.DOWN));
        return rounded.stripTrailingZeros().toPlainString() + " MB/s";
    }
}
