package dev.fanfleet.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Size;
import dev.fanfleet.testkit.ScriptedShell;
import dev.fanfleet.testkit.lab.Lab;
import java.io.IOException;
import java.nio.file.Files;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NcclResultTest {
    /** Synthetic. */
    private static final String RUN = """
            # Using devices
            #  Rank  0 Group  0 Pid  11 on  a device  0 [0x01] Example GPU
            #  Rank  1 Group  0 Pid  12 on  b device  0 [0x01] Example GPU
            #  size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong
                1024         256  float  sum  -1   20.48    0.05    0.05  0   20.10    0.05    0.05  0
                8589934592  2147483648  float  sum  -1   42950  200.00  200.00  0   42736  201.00  201.00  0
            # Out of bounds values : 0 OK
            # Avg bus bandwidth    : 100.275
            """;

    private static final NcclCheck CHECK =
            NcclCheck.builder().nodes(2).gpusPerNode(1).minPeakBusBandwidth(200).build();

    @Tag("captures")
    @ParameterizedTest
    @CsvSource({
        "new-gh200-pci-domain, 25, 134217728, 122.57, 19.7866, 0, 8",
        "new-h100-two-nodes, 5, 17179869184, 471.22, 464.075, 0, 16",
        "old-allgather, 30, 8589934592, 223.39, 58.2651, -1, 8",
        "old-allreduce, 33, 8589934592, 235.26, 68.4048, -1, 8",
        "old-alltoall-blank-redop, 30, 8589934592, 224.31, 58.6481, -1, 8",
        "old-error-exponent, 13, 4294967296, 191.05, 113.289, 0, -1"
    })
    void readsRealRuns(String name, int sizes, long largest, double peak, double average, long wrong, int ranks)
            throws IOException {
        String output = Files.readString(Lab.root().resolve("../shared/tool-outputs/nccl-tests-" + name + ".txt"));
        NcclResult result = NcclResult.parse(output);

        assertThat(result.busBandwidths()).hasSize(sizes).containsEntry(Size.bytes(largest), peak);
        assertThat(result.peakBusBandwidth()).isEqualTo(peak);
        assertThat(result.averageBusBandwidth()).hasValue(average);
        assertThat(result.wrongValues().orElse(-1)).isEqualTo(wrong);
        assertThat(result.ranks().orElse(-1)).isEqualTo(ranks);
        assertThat(result.judge(peak).problems()).isEmpty();
        assertThat(NcclResult.parse(output.replace("\n", "\n42\n"))).isEqualTo(result);
        assertThat(result.judge(peak + 0.01).passed()).isFalse();
    }

    @Test
    void givesBandwidthBySizeAndAVerdict() {
        NcclVerdict verdict = CHECK.judge(RUN);

        assertThat(verdict.result().busBandwidths())
                .containsExactly(entry(Size.kibibytes(1), 0.05), entry(Size.gibibytes(8), 200.0));
        assertThat(verdict)
                .hasToString("Fabric check passed. Bus bandwidth peaks at 200.00 GB/s (8 GiB messages); "
                        + "average 100.28 GB/s; 0 wrong values; 2 ranks");
        assertThat(verdict.toHtml()).contains("<svg", "<title>8 GiB: 200.00 GB/s</title>", ">wanted<");
    }

    @Test
    void aVerdictIsAValueThatCanStopAPipeline() {
        assertThat(CHECK.judge(RUN).requirePassed())
                .isEqualTo(CHECK.judge(RUN))
                .hasSameHashCodeAs(CHECK.judge(RUN))
                .isNotEqualTo(NcclResult.parse(RUN).judge(100));
        assertThatThrownBy(NcclResult.parse(RUN).judge(300)::requirePassed)
                .isInstanceOfSatisfying(
                        NcclCheckFailedException.class,
                        failure -> assertThat(failure.problems())
                                .singleElement()
                                .asString()
                                .contains("is below"))
                .hasMessageContaining("is below 300.00 GB/s");
    }

    @Test
    void noiseAndOptionsChangeNothing() {
        NcclResult plain = NcclResult.parse(RUN);

        assertThat(NcclResult.parse("Welcome\r\n\r\n" + RUN.replace("\n", "\r\n")))
                .isEqualTo(plain);
        assertThat(NcclResult.parse(RUN.replaceAll("(?m)^", " 0: "))).isEqualTo(plain);
        assertThat(NcclResult.parse(RUN.replace(" time ", " cputime "))).isEqualTo(plain);
        assertThat(NcclResult.parse(
                        RUN.replace("-1   42950", "-1gpu-a:11:11 [0] NCCL INFO Connected all rings\n 42950")))
                .isEqualTo(plain);
        assertThat(NcclResult.parse(
                        RUN.replace("#wrong\n", "#wrong timestamp\n").replace("  0\n", "  0  2026-01-02 03:04:05\n")))
                .isEqualTo(plain);
        assertThat(NcclResult.parse(
                        RUN.replace("#wrong", "#wrong a b c d").replaceAll("(\\.\\d\\d  0)", "$1 1.0 2.0 3.0 4.0")))
                .isEqualTo(plain);
    }

    @Test
    void wrongValuesFailHoweverFastTheRun() {
        assertThat(CHECK.judge(RUN.replace("201.00  0", "201.00  1.5e+06")).problems())
                .containsExactly("1,500,000 values came out wrong.");
        assertThat(CHECK.judge(RUN.replace("#wrong", "error").replace(": 0 OK", ": 2 FAILED"))
                        .problems())
                .containsExactly("2 values came out wrong.");
    }

    @Test
    void aRunThatProvesTooLittleFails() {
        assertThat(CHECK.judge(RUN.replaceAll("(\\.\\d\\d)  0", "$1  N/A")).problems())
                .containsExactly("The run did not check its values.");
        assertThat(CHECK.toBuilder().nodes(4).build().judge(RUN).problems())
                .singleElement()
                .asString()
                .contains("2 ranks, not 4");
        assertThat(CHECK.judge(RUN.replace("   20.10    0.05    0.05  0", "")).problems())
                .singleElement()
                .asString()
                .startsWith("1 row of the table could not be read: \"1024 ");
        assertThatThrownBy(() -> CHECK.judge(RUN + RUN))
                .hasMessageContaining("2 nccl-tests tables")
                .hasMessageContaining("MPI=1");
        assertThatThrownBy(() -> CHECK.judge("all_reduce_perf: not found"))
                .hasMessageContaining("all_reduce_perf: not found");
        assertThatThrownBy(() -> NcclResult.parse(RUN).judge(Double.NaN)).hasMessageContaining("minPeakBusBandwidth");
    }

    @Test
    void noRunThatIsCutShortPasses() {
        for (int length = 0; length < RUN.indexOf("100.275"); length++) {
            assertThat(passes(RUN.substring(0, length))).as("cut at %d", length).isFalse();
        }
    }

    @Property(seed = "7", tries = 2000)
    void damageGivesAResultOrOurOwnError(
            @ForAll @IntRange(max = 400) int at, @ForAll @IntRange(max = 40) int cut, @ForAll String junk) {
        try {
            NcclResult result = NcclResult.parse(RUN.substring(0, at) + junk + RUN.substring(at + cut));
            assertThat(result.toHtml()).doesNotContain("NaN", "Infinity");
        } catch (InvalidValueException e) {
            assertThat(e).hasMessageContaining("nccl-tests table");
        }
    }

    @Test
    void theJobDrivesEveryGpuOfANodeFromOneTask() {
        Launch launch = CHECK.toBuilder()
                .gpusPerNode(8)
                .largestMessage(Size.kibibytes(1))
                .build()
                .launch();

        assertThat(Slurm.on(ScriptedShell.named("login")).script(launch))
                .contains("--mpi=pmix", "all_reduce_perf -b 8 -e 1024 -f 2 -g 8 -c 1");
    }

    private static boolean passes(String output) {
        try {
            return CHECK.judge(output).passed();
        } catch (InvalidValueException e) {
            return false;
        }
    }

    @Test
    void rcclTestsRunsOnAmdGpusAndMayMeasureInPlaceOnly() {
        NcclCheck check = CHECK.toBuilder().vendor(Vendor.AMD).build();
        String synthetic = """
                rccl-tests: Version develop:0000000
                # Using devices
                #   Rank  0 Pid  11 on  a device  0 [0000:05:00.0] Example GPU
                #   Rank  1 Pid  12 on  b device  0 [0000:05:00.0] Example GPU
                #  size  count  type  redop  root  time  algbw  busbw #wrong
                    8589934592  2147483648  float  sum  -1   42736  201.00  201.00  0
                # Out of bounds values : 0 OK
                # Avg bus bandwidth    : 201
                """;

        assertThat(check.launch().devices())
                .contains(DeviceSelector.amd().count(1).build());
        assertThat(check.judge(synthetic).requirePassed().result().peakBusBandwidth())
                .isEqualTo(201);
        assertThat(check.judge(synthetic.replace("201.00  0", "201.00  4")).problems())
                .containsExactly("4 values came out wrong.");
        assertThatThrownBy(CHECK.toBuilder().vendor(Vendor.GAUDI)::build).hasMessageContaining("vendor");
    }
}
