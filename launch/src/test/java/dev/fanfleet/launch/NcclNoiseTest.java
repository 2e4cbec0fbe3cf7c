package dev.fanfleet.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What launchers and NCCL's own log add to a table. All output here is synthetic. */
class NcclNoiseTest {
    /** A bar stands where the program flushes. */
    private static final String FLUSHED = """
            # Using devices
            #  Rank  0 Group  0 Pid  11 on  node-a device  0 [0x01] Example GPU
            #  Rank  1 Group  0 Pid  12 on  3f2a1b9c0d1e device  0 [0x01] Example GPU
            #  Rank  2 Group  0 Pid  13 on  10-0-0-4 device  0 [0x01] Example GPU
            #  size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong
                1024     256  float  sum  -1|   20.48    0.05    0.05  0|   20.10    0.05    0.05  0|
             1048576  262144  float  sum  -1|    16.5   63.55   63.55  0|    16.4   63.94   63.94  0|
             2097152  524288  float  sum  -1|    20.0  104.86  104.86  0|    20.1  104.34  104.34  0|
            # Out of bounds values : 0 OK
            # Avg bus bandwidth    : 56.13
            """;

    private static final String RUN = FLUSHED.replace("|", "");
    private static final NcclResult CLEAN = NcclResult.parse(RUN);
    private static final String ROW = RUN.lines().toList().get(6);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[0] ",
                "[1,0]<stdout>:",
                "[prterun-node-a-41@1,0]<stdout>: ",
                "Fri Jan  2 03:04:05 2026<stdout>:",
                "Fri Jan  2 03:04:05 2026[1,0]<stdout>:",
                "[Fri Jan  2 03:04:05 2026][1,0]<stdout>: "
            })
    void mpiLabelsEachPieceThatWasFlushed(String label) {
        assertThat(NcclResult.parse(FLUSHED.replaceAll("(?m)^|\\|", label))).isEqualTo(CLEAN);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "  0: ",
                "[0] ",
                "[1,0]<stdout>:",
                "[default0]:",
                "[rank0]: ",
                "node-a: ",
                "10.0.0.4: ",
                "opc@node1: ",
                "host 0: ",
                "0> ",
                "[pod/train-0/main] ",
                "svc-1  | ",
                "(Worker pid=1) ",
                "\033[36m(Worker pid=1, ip=10.0.0.4)\033[0m ",
                "[pod/train-0/main] [default0]:",
                "node-a.example.org:  0: ",
                "\u200b"
            })
    void aLabelOnEachLineChangesNothing(String label) {
        String logged = FLUSHED.replace("|", "\n[2026-01-02 03:04:05] node-a:11:12 [0] a.cc:4 NCCL WARN slow\n");

        assertThat(NcclResult.parse(RUN.replaceAll("(?m)^", label))).isEqualTo(CLEAN);
        assertThat(NcclResult.parse(logged.replaceAll("(?m)^", label))).isEqualTo(CLEAN);
    }

    @ParameterizedTest
    @ValueSource(strings = {"node1 => ", "2026-01-02T03:04:05.123456789Z ", "job#4 "})
    void aPrefixThatIsNotKnownIsNamed(String prefix) {
        assertThatThrownBy(() -> NcclResult.parse(RUN.replaceAll("(?m)^", prefix)))
                .hasMessageContaining("Remove the prefix \"" + prefix + "\"");
    }

    @Test
    void aTablePastedWithNoBreakSpacesIsRead() {
        assertThat(NcclResult.parse(RUN.replace(' ', '\u00a0'))).isEqualTo(CLEAN);
    }

    static Stream<String> logEntries() {
        return Stream.of("node-a", "3f2a1b9c0d1e", "10-0-0-4")
                .flatMap(host -> Stream.of(
                        host + ":11:12 [0] NCCL INFO Connected all rings\n",
                        "[2026-01-02 03:04:05.123456] " + host + ":11:12 [0] NCCL INFO Connected all rings\n",
                        "\n" + host + ":11:12 [0] misc/socket.cc:49 NCCL WARN slow peer\n",
                        "\n[2026-01-02 03:04:05] " + host + ":11:12 [0] misc/socket.cc:49 NCCL WARN slow peer\n",
                        "[2026-01-02 03:04:05] " + host + ":11:12 [0] misc/socket.cc:49 NCCL WARN slow peer\n",
                        "\n2026-01-02T03:04:05 " + host + ":11:12 [0] misc/socket.cc:49 NCCL WARN slow peer\n",
                        host + ":11:12 [0] 12.345678 enqueue.cc:49 NCCL TRACE launched\n"));
    }

    @ParameterizedTest
    @MethodSource("logEntries")
    void aLogEntryBeforeAnyLineOrInsideARowChangesNothing(String entry) {
        assertThat(NcclResult.parse(RUN.replaceAll("(?m)^", entry))).isEqualTo(CLEAN);
        assertThat(NcclResult.parse(FLUSHED.replace("|", entry))).isEqualTo(CLEAN);
        assertThat(NcclResult.parse(FLUSHED.replace("|", entry + entry))).isEqualTo(CLEAN);
    }

    static List<String> damagedRows() {
        return List.of(
                "something else" + ROW,
                "#" + ROW,
                "something else" + ROW.substring(0, ROW.indexOf("    16.5")),
                "node-a:11:12 [0] NCCL INFO lost its line break" + ROW.substring(0, ROW.indexOf("    16.5")),
                ROW.substring(ROW.indexOf("    16.5")),
                "node-a:11:12 [0] NCCL INFO an entry that lost its line break" + ROW,
                ROW.substring(10),
                ROW.substring(0, 8),
                ROW.replace("float", "Float"),
                ROW.replace("262144", "262,144"),
                ROW.replace('.', ','),
                ROW.substring(0, ROW.indexOf("    16.5")) + ROW,
                ROW.substring(0, ROW.indexOf("    16.5")) + "node-a:11:12 [0] NCCL INFO the rest is lost");
    }

    @ParameterizedTest
    @MethodSource("damagedRows")
    void aRowThatCannotBeReadIsNeverPassedOver(String damaged) {
        NcclResult result = NcclResult.parse(RUN.replace(ROW, damaged));

        assertThat(result.judge(1).problems())
                .singleElement()
                .asString()
                .startsWith("1 row of the table could not be read: \""
                        + damaged.strip().substring(0, 7));
        assertThat(result.busBandwidths()).hasSize(2);
        assertThat(result.toString()).contains("1 unreadable row");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[1767323045.123456] [node-a:11   :0]  ib_md.c:1234 UCX  WARN  ibv_fork_init() failed",
                "[node-a:00011] 15 more processes have sent help message help-mpi-btl-openib.txt / no device",
                "42",
                "0.52 0.58 0.59 1/234 5678",
                "load average: 0.52 0.58 0.59",
                "16 32 threads",
                "node-a:11:12 [0] NCCL INFO Init timings: 1.25 0.50",
                "slurmstepd: error: couldn't chdir to /scratch: going to /tmp instead",
                "node-a:11:12 [0] NCCL INFO     AllReduce |    14.0/  12.5 |    31.5/  20.0 |"
            })
    void otherProgramsLinesAreNotRows(String line) {
        assertThat(NcclResult.parse(RUN.replace(ROW, line + "\n" + ROW))).isEqualTo(CLEAN);
    }

    @Test
    void aStrayLineIsNotBlamedForADamagedRow() {
        assertThat(NcclResult.parse(RUN.replace(ROW, "42\n#" + ROW)).judge(1).problems())
                .containsExactly("1 row of the table could not be read: \"#" + ROW + "\"");
    }

    @Test
    void ofARequeuedJobsLogTheLastAttemptCounts() {
        String first = RUN.replace("Rank  2", "Rank  7").replace("63.55", "999.99");

        for (int cut = first.indexOf("    1024"); cut < first.indexOf("# Out of"); cut++) {
            assertThat(NcclResult.parse(first.substring(0, cut) + RUN))
                    .as("cut at %d", cut)
                    .isEqualTo(CLEAN);
        }
    }

    @Test
    void aLastTableDoesNotCountIfItIsCutOrMixedOrFollowsWrongValues() {
        String cut = RUN.substring(0, RUN.indexOf("# Out of"));

        for (String log : List.of(
                cut + cut,
                RUN + cut,
                cut + RUN.replace(ROW, ROW + "\n" + ROW),
                cut.replace("63.94  0", "63.94  3") + RUN)) {
            assertThatThrownBy(() -> NcclResult.parse(log))
                    .hasMessageContainingAll("2 nccl-tests tables", "requeued")
                    .hasMessageNotContaining("MPI");
        }
    }
}
