package dev.fanfleet.launch.preflight;

import static dev.fanfleet.launch.preflight.StubHost.results;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Mount;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.launch.preflight.internal.engine.ClockOffset;
import dev.fanfleet.launch.preflight.internal.throughput.Readers;
import dev.fanfleet.launch.preflight.internal.throughput.Reading;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadThroughputTest {
    private static final Mount MOUNT = Mount.builder()
            .dataset("images")
            .path("/dataset-mount")
            .marker("/dataset-mount/marker", "images 1")
            .build();
    private static final Check CHECK = check(MOUNT);

    @TempDir
    Path directory;

    private static Check check(Mount mount) {
        return new ReadThroughputCheck(mount, 500, duration -> {}).check();
    }

    /** Runs nothing, and answers with the log that its readers would have left. */
    private static final class Node implements Shell {
        final List<String> calls = new ArrayList<>();
        long runs = 1192; // of 4 MiB in 10 s, which is 500 MB/s
        long ahead;
        long late;
        long percentUsed = 90;
        String log = "";
        private long start;

        @Override
        public CommandResult run(Command command) {
            String now = BigDecimal.valueOf(System.currentTimeMillis() + ahead, 3) + "\0";
            StringBuilder reply = new StringBuilder("\0" + now);
            try (InputStream input = command.input().get()) {
                for (String probe : new String(input.readAllBytes(), StandardCharsets.UTF_8).split("\0", 0)) {
                    String call = probe.lines().findFirst().orElseThrow().replace("'", "");
                    reply.append("0\0").append(answer(call.split(" ", -1))).append("\0\0");
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return CommandResult.of(0, reply + now, "");
        }

        private String answer(String[] words) {
            calls.add(words[2]);
            if (words[2].equals("schedule")) {
                start = Long.parseLong(words[5]) + late;
            }
            return switch (words[2]) {
                case "dataset" -> "entry=/marker";
                case "find_device" -> "device=/dev/sdb\nmebibytes=1000000\npercent-used=" + percentUsed;
                case "collect" ->
                    log.isEmpty()
                            ? "began=" + start + "\nfrom=" + (start + 3000) + "\nto=" + (start + 13_000) + "\nended="
                                    + (start + 16_000) + "\nruns=" + runs
                            : log;
                default -> "";
            };
        }
    }

    @Test
    void aHostPassesDownToNinetyPercentOfThePlan() {
        Node enough = new Node();
        enough.runs = 1073;
        Node slow = new Node();
        slow.runs = 1072;
        Node empty = new Node();
        empty.percentUsed = 3;

        List<Finding> findings = StubHost.findings(CHECK, enough, slow, empty);

        assertThat(findings)
                .extracting(StubHost::result)
                .containsExactly(
                        "pass: 450 MB/s of 500 MB/s planned, with 3 hosts reading",
                        "fail: 449 MB/s of 500 MB/s planned",
                        "pass: 499 MB/s of 500 MB/s planned, with 3 hosts reading; most of the file system is empty");
        assertThat(findings.get(1).wanted()).isEqualTo("500 MB/s, or at most 10% less, on all hosts at once");
        assertThat(findings.get(1).advice().orElseThrow())
                .contains("hydrating", "single path", "other jobs", "ceiling");
    }

    @Test
    void moreHostsThanTheParallelismStartTogetherWhateverTheirClocksSay() {
        Node[] nodes = IntStream.range(0, 1024).mapToObj(i -> new Node()).toArray(Node[]::new);
        IntStream.range(0, 1024)
                .forEach(i -> nodes[i].ahead = Duration.ofMinutes(i - 512).toMillis());

        assertThat(results(CHECK, nodes))
                .hasSize(1024)
                .containsOnly("pass: 499 MB/s of 500 MB/s planned, with 1,024 hosts reading");
    }

    @Test
    void oneLateHostLeavesAllUnchecked() {
        Node late = new Node();
        late.late = 8000;

        assertThat(results(CHECK, new Node(), late))
                .containsOnly("could not check: 499 MB/s of 500 MB/s planned,"
                        + " but the hosts are not proven to have read at the same time");
    }

    @Test
    void anOverlapCountsOnlyIfItHoldsForEveryClockWithinTheBounds() {
        Reading exact = reading(0, 0);

        assertThat(exact.coveredBy(reading(-3000, 3000))).isTrue();
        assertThat(exact.coveredBy(reading(-3001, 0))).isFalse();
        assertThat(exact.coveredBy(reading(0, 3001))).isFalse();
        assertThat(reading(-3001, 0).coveredBy(exact)).isFalse();
        assertThat(reading(0, 3001).coveredBy(exact)).isFalse();
    }

    private static Reading reading(long leastAhead, long mostAhead) {
        return new Reading(0, 3000, 13_000, 16_000, 1, new ClockOffset(leastAhead, mostAhead));
    }

    @Test
    void noHostPassesUnlessAllOfThemRead() {
        Node broken = new Node();
        broken.log = "error=dd: error reading '/dev/sdb': Input/output error";
        Node killed = new Node();
        killed.log = "said=Killed\nruns=0";

        assertThat(results(CHECK, new Node(), broken, killed))
                .containsExactly(
                        "could not check: 499 MB/s of 500 MB/s planned, but only 1 of 3 hosts read",
                        "fail: a read failed: dd: error reading '/dev/sdb': Input/output error",
                        "could not check: the readers did not finish: Killed");
        assertThat(results(check(MOUNT.toBuilder().addHosts("a", "b").build()), new Node()))
                .containsExactly("could not check: 499 MB/s of 500 MB/s planned, but only 1 of 2 hosts read");
    }

    @Test
    void eachMeasurementHasTheHostsToItself() {
        Node node = new Node();
        Check other = Check.onEachHost("other", "anything", Probe.of(":", "other"), Verdict::pass);

        Report report = Preflight.builder()
                .addChecks(CHECK, CHECK.advisory(), other)
                .build()
                .run(List.of(node));

        assertThat(report.problems()).isEmpty();
        assertThat(String.join(" ", node.calls))
                .isEqualTo("other " + "dataset find_device schedule collect ".repeat(2) + "stop stop");
    }

    @Test
    void anInterruptStopsTheReaders() {
        Node node = new Node();
        Thread caller = Thread.currentThread();
        Check check = new ReadThroughputCheck(MOUNT, 500, duration -> caller.interrupt()).check();

        assertThatThrownBy(() -> StubHost.run(check, node)).isInstanceOf(OperationInterruptedException.class);

        assertThat(Thread.interrupted()).isTrue();
        assertThat(node.calls).contains("schedule").endsWith("stop");
    }

    @Test
    void theRequestsInFlightGrowWithThePlanAndFitTheFileSystem() {
        assertThat(Readers.of("sdb", 50_000, 15)).isEqualTo(new Readers("sdb", 50_000, 2, 1));
        assertThat(Readers.of("sdb", 50_000, 6000)).isEqualTo(new Readers("sdb", 50_000, 32, 8));
        assertThat(Readers.of("sdb", 50_000, 1e300)).isEqualTo(new Readers("sdb", 50_000, 32, 32));
        assertThat(Readers.of("sdb", 7, 6000)).isEqualTo(new Readers("sdb", 7, 32, 1));
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, -1, Double.NaN, Double.POSITIVE_INFINITY})
    void aFigureThatIsNoSpeedIsRefused(double figure) {
        assertThatThrownBy(() -> Checks.readThroughput(MOUNT, figure))
                .isInstanceOf(InvalidValueException.class)
                .hasMessageContaining("megabytesPerSecond");
    }

    /** The dataset is on /dev/zero, which stands in for a disk. */
    private StubHost host(String name) {
        return new StubHost(directory, name)
                .owning("/dataset-mount")
                .withFile("/dataset-mount/marker", "images 1\n")
                .printing("findmnt", "xfs 1:5 /dev/zero")
                .with("dd", "exit 1")
                .withReal("shuf");
    }

    private StubHost failing(String name, String message) {
        return host(name).with("dd", "echo \"" + message + "\" >&2; exit 1");
    }

    @Test
    void whatIsNotTheDatasetIsNotRead() {
        assertThat(results(
                        CHECK,
                        new StubHost(directory, "missing").owning("/dataset-mount"),
                        host("other").withFile("/dataset-mount/marker", "images 2\n")))
                .containsExactly("fail: missing", "fail: other data, without the dataset's marker");
    }

    @Test
    void aDeviceThatCannotBeReadIsReportedWithTheCause() {
        assertThat(results(
                        CHECK,
                        host("nfs").printing("findmnt", "nfs4 0:52 server:/export"),
                        host("renamed").printing("findmnt", "xfs 8:16 /dev/zero"),
                        failing("old", "dd: invalid input flag: 'direct'"),
                        failing("broken", "dd: error reading '/dev/zero': Input/output error"),
                        host("short").printing("dd", "0+0 records in"),
                        host("step").withVariable("FANFLEET_PREFLIGHT_STEP", "1")))
                .containsExactly(
                        "could not check: no block device of this host holds the nfs4 file system",
                        "could not check: no block device of this host holds the xfs file system",
                        "could not check: dd cannot read the device with direct I/O: dd: invalid input flag: 'direct'",
                        "fail: a read failed: dd: error reading '/dev/zero': Input/output error",
                        "fail: a read failed: the device ends before its file system",
                        "could not check: Slurm ends the readers with their step; measure outside an allocation");
    }
}
