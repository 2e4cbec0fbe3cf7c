package dev.fanfleet.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.internal.time.Timekeeper;
import java.time.Duration;
import java.time.Instant;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A simulated cluster, in virtual time. */
class NcclSearchTest {
    private enum Fault {
        SLOW,
        WRONG,
        HUNG,
        CRASHED,
        SILENT,
        DRAINED,
        BOOTING,
        SUSPENDED,
        PREEMPTED
    }

    private final Cluster cluster = new Cluster();

    private static NcclSearch.Builder search(int nodes) {
        return NcclSearch.builder()
                .check(NcclCheck.builder()
                        .nodes(nodes)
                        .gpusPerNode(1)
                        .minPeakBusBandwidth(100)
                        .build())
                .nodeList("n[1-" + nodes + "]");
    }

    private NcclSearchResult run(NcclSearch.Builder search) {
        NcclSearchResult result = search.build().run(cluster, cluster);
        assertThat(cluster.busy).isEmpty();
        return result;
    }

    @Test
    void theBadOnesAmong1024AreNamedInTwoRounds() {
        cluster.faults.putAll(Map.of(
                "n7",
                Fault.SLOW,
                "n300",
                Fault.WRONG,
                "n301",
                Fault.HUNG,
                "n900",
                Fault.CRASHED,
                "n1024",
                Fault.SILENT));

        NcclSearchResult result = run(search(1024));

        assertThat(result.excludedNodes()).contains("n[7,300-301,900,1024]");
        assertThat(result.goodHosts()).hasSize(1019);
        assertThat(result.rounds()).isEqualTo(2);
        assertThat(cluster.mostBusy).isEqualTo(1024);
        assertThat(cluster.submitted).isEqualTo(512 + 10);
        assertThat(result.toString())
                .containsSubsequence(
                        "n7 is bad", "below 100", "came out wrong", "did not end within 5", "no nccl-tests table");
    }

    @Test
    void aTenthOf1024TakesThreeRounds() {
        new Random(1).ints(1, 1025).distinct().limit(102).forEach(node -> cluster.faults.put("n" + node, Fault.SLOW));

        NcclSearchResult result = run(search(1024));

        assertThat(result.badHosts()).containsExactlyInAnyOrderElementsOf(cluster.faults.keySet());
        assertThat(result.rounds()).isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 4, 5, 6, 7})
    void noPatternOfFaultsMisjudgesAHostAndAMinorityIsAlwaysFound(int nodes) {
        for (int pattern = 0; pattern < 1 << nodes; pattern++) {
            cluster.faults.clear();
            BitSet.valueOf(new long[] {pattern}).stream()
                    .forEach(bit -> cluster.faults.put("n" + (bit + 1), Fault.SLOW));

            NcclSearchResult result = run(search(nodes));

            assertThat(cluster.faults.keySet()).containsAll(result.badHosts());
            assertThat(result.goodHosts()).noneMatch(cluster.faults::containsKey);
            if (cluster.faults.size() * 2 < nodes) {
                assertThat(result.undecidedHosts()).as("%s", cluster.faults).isEmpty();
            }
        }
    }

    @Test
    void aHealthyClusterTakesOneRoundWithinTheLimitOnJobs() {
        NcclSearchResult result = run(search(16).parallelism(3));

        assertThat(result).hasToString("Fabric search: 16 good, 0 bad and 0 undecided after 1 round");
        assertThat(result.excludedNodes()).isEmpty();
        assertThat(cluster.mostBusy).isEqualTo(6);
    }

    @Test
    void aNodeThatCannotRunIsUndecidedAndItsPartnerIsStillChecked() {
        cluster.faults.putAll(Map.of("n1", Fault.DRAINED, "n2", Fault.SLOW, "n5", Fault.PREEMPTED));

        NcclSearchResult result = run(search(10));

        assertThat(result.badHosts()).containsExactly("n2");
        assertThat(result.undecidedHosts()).containsExactly("n1", "n5");
        assertThat(result.toHtml()).contains("did not start (ReqNodeNotAvail)");
    }

    @Test
    void aNodeThatIsStillBootingOrWhoseJobsAreSuspendedIsNotCalledHung() {
        cluster.faults.putAll(Map.of("n1", Fault.BOOTING, "n6", Fault.SUSPENDED));

        NcclSearchResult result = run(search(8));

        assertThat(result.badHosts()).isEmpty();
        assertThat(result.undecidedHosts()).containsExactly("n1", "n6");
        assertThat(result.toString()).containsSubsequence("(CONFIGURING)", "(SUSPENDED)");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 7, 8, 9, 10, 12, 15, 16, 17, 18, 24})
    void aBadNodesNeighbourIsNotBlamedForTheSlowerPathToAnotherRack(int bad) {
        cluster.faults.put("n" + bad, Fault.SLOW);
        for (int one = 1; one <= 24; one++) {
            for (int other = (one + 7) / 8 * 8 + 1; other <= 24; other++) {
                cluster.faults.put(HostList.compress(List.of("n" + one, "n" + other)), Fault.SLOW);
                cluster.faults.put(HostList.compress(List.of("n" + other, "n" + one)), Fault.SLOW);
            }
        }

        assertThat(run(search(24)).badHosts()).containsExactly("n" + bad);
    }

    @Test
    void aThresholdThatNoPairReachesBlamesNoNode() {
        NcclCheck check =
                search(8).build().check().toBuilder().minPeakBusBandwidth(999).build();

        NcclSearchResult result = run(search(8).check(check));

        assertThat(result.undecidedHosts()).hasSize(8);
        assertThat(result.rounds()).isEqualTo(3);
        assertThat(result.problems().get(0)).startsWith("No pair passed");
    }

    @Test
    void aBadPathBlamesNeitherOfItsEnds() {
        cluster.faults.put("n[3-4]", Fault.SLOW);

        NcclSearchResult result = run(search(6));

        assertThat(result.goodHosts()).hasSize(6);
        assertThat(result.problems()).singleElement().asString().startsWith("n3 and n4 each passed with another");
    }

    @Test
    void anErrorOrAnInterruptLeavesNoJob() {
        Launcher limited = launch -> {
            if (cluster.submitted == 2) {
                throw new FanfleetException("QOSMaxSubmitJobPerUserLimit");
            }
            return cluster.submit(launch);
        };
        assertThatThrownBy(() -> search(8).build().run(limited, cluster)).hasMessageContaining("QOSMax");
        assertThat(cluster.busy).isEmpty();

        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> search(8).build().run(cluster)).isInstanceOf(OperationInterruptedException.class);
        assertThat(Thread.interrupted()).isTrue();
        assertThat(cluster.busy).isEmpty();
    }

    @Test
    void whatCannotWorkIsRefused() {
        Launch oneLog = JobFixtures.sh("true").outputFile("nccl.log").build();

        assertThatThrownBy(search(4).nodeList("a,b,a")::build).hasMessageContaining("three nodes");
        assertThatThrownBy(search(4).launch(oneLog)::build).hasMessageContaining("%j");
    }

    /** A job takes a minute. */
    private static final class Cluster implements Launcher, Timekeeper {
        /** By host, or by the node list of a pair. */
        final Map<String, Fault> faults = new HashMap<>();

        final Set<String> busy = new HashSet<>();
        int mostBusy;
        int submitted;
        private Instant now = Instant.EPOCH;

        @Override
        public Job submit(Launch launch) {
            String nodeList = launch.slurm().nodeList().orElseThrow();
            List<String> hosts = HostList.expand(nodeList);
            assertThat(hosts).hasSize(launch.nodes()).allMatch(busy::add);
            mostBusy = Math.max(mostBusy, busy.size());
            List<Fault> met = Stream.concat(hosts.stream(), Stream.of(nodeList))
                    .flatMap(name -> Stream.ofNullable(faults.get(name)))
                    .toList();
            return new PairJob(this, "" + ++submitted, hosts, met, now.plusSeconds(60));
        }

        @Override
        public Instant now() {
            return now;
        }

        @Override
        public long nanoTime() {
            return Duration.between(Instant.EPOCH, now).toNanos();
        }

        @Override
        public void sleep(Duration duration) {
            now = now.plus(duration);
        }
    }

    private record PairJob(Cluster cluster, String id, List<String> hosts, List<Fault> faults, Instant end)
            implements Job {
        @Override
        public JobStatus status() {
            if (faults.contains(Fault.DRAINED)) {
                return JobStatus.builder(id, JobState.PENDING)
                        .reason("ReqNodeNotAvail")
                        .build();
            }
            if (faults.contains(Fault.BOOTING) || faults.contains(Fault.SUSPENDED)) {
                return JobStatus.builder(id, JobState.RUNNING)
                        .schedulerState(faults.contains(Fault.BOOTING) ? "CONFIGURING" : "SUSPENDED")
                        .build();
            }
            if (faults.contains(Fault.HUNG) || cluster.now().isBefore(end)) {
                return JobStatus.builder(id, JobState.RUNNING).build();
            }
            cancel();
            JobState ran = faults.contains(Fault.CRASHED) ? JobState.FAILED : JobState.SUCCEEDED;
            return JobStatus.builder(id, faults.contains(Fault.PREEMPTED) ? JobState.CANCELLED : ran)
                    .build();
        }

        @Override
        public void cancel() {
            hosts.forEach(cluster.busy::remove);
        }

        @Override
        public String output() {
            return faults.contains(Fault.SILENT)
                    ? ""
                    : table(faults.contains(Fault.SLOW) ? "20" : "200", faults.contains(Fault.WRONG) ? "3" : "0");
        }
    }

    /** Synthetic output of two ranks. */
    static String table(String bandwidth, String wrong) {
        return """
                #  Rank  1 Group  0 Pid  12 on  b device  0 [0x01] Example GPU
                #  size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong
                  1024  256  float  sum  -1  20.48  BW.00  BW.00  WRONG  20.10  BW.00  BW.00  0
                # Out of bounds values : 0 OK
                # Avg bus bandwidth    : BW
                """.replace("BW", bandwidth).replace("WRONG", wrong);
    }
}
