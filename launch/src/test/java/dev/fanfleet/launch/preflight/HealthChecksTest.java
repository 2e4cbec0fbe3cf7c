package dev.fanfleet.launch.preflight;

import static dev.fanfleet.launch.preflight.StubHost.results;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.testkit.lab.Lab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The faults here are synthetic, in the forms that the tools print. */
class HealthChecksTest {
    private static final String H100 = "NVIDIA H100 80GB HBM3";
    private static final String BOOT = "[    0.000000] Linux version 6.8.0\n";
    private static final String HEALTHY = """
            ecc.errors.uncorrected.volatile.total=0
            ecc.errors.uncorrected.aggregate.total=0
            retired_pages.pending=[N/A]
            remapped_rows.pending=No
            remapped_rows.failure=No
            mig.mode.current=Disabled
            fabric.state=Completed
            fabric.status=Success
            fabric.health.summary=Healthy
            pcie.link.width.current=16
            pcie.link.width.max=16
            gpu_recovery_action=None
            driver_version=580.1
            """;

    /** Answers any query from a file of fields for each GPU, and rejects the fields in $UNKNOWN. */
    private static final String NVIDIA_SMI = """
            case $1 in -L) exit;; nvlink) exec cat "$HOME/nvlink";; esac
            for field in $UNKNOWN; do
              case $1 in *$field*) echo "Field \\"$field\\" is not a valid field to query."; exit 2;; esac
            done
            [ "$2" = --format=csv ] && echo "${1#*=}"
            for gpu in "$HOME"/gpu?; do
              awk -F= -v fields="${1#*=}" '{ value[$1] = $2 } END {
                n = split(fields, name, ",")
                for (i = 1; i <= n; i++) printf "%s%s", name[i] in value ? value[name[i]] : "[N/A]", i < n ? ", " : "\\n"
              }' "$gpu"
            done""";

    @TempDir
    Path directory;

    private int hosts;

    private StubHost host() {
        return new StubHost(directory, "host" + hosts++);
    }

    /** Two healthy GPUs, except for these fields of the second. */
    private StubHost gpus(String model, String... faults) {
        StubHost host = host().with("nvidia-smi", NVIDIA_SMI).printing("dmesg", BOOT);
        for (int gpu = 0; gpu < 2; gpu++) {
            String names = "index=#\nuuid=GPU-#\npci.bus_id=00000000:1#:00.0\ngpu_bus_id=00000000:1#:00.0\n";
            host.withFile(
                    "/gpu" + gpu,
                    names.replace("#", "" + gpu) + "name=" + model + "\n" + HEALTHY
                            + (gpu == 1 ? String.join("\n", faults) : ""));
        }
        return withLinks(host, links(18, "26.562 GB/s"), links(18, "26.562 GB/s"));
    }

    private static StubHost withLinks(StubHost host, String first, String second) {
        return host.withFile("/nvlink", "GPU 0: A (UUID: GPU-0)\n" + first + "GPU 1: A (UUID: GPU-1)\n" + second);
    }

    private static String links(int count, String state) {
        return ("\t Link 0: " + state + "\n").repeat(count);
    }

    /** Ports, of which the first {@code active} are up. */
    private static StubHost withPorts(StubHost host, int active, int total) {
        for (int port = 0; port < total; port++) {
            String path = "/sys/class/infiniband/mlx5_" + port + "/ports/1/";
            host.withFile(path + "state", port < active ? "4: ACTIVE\n" : "1: DOWN\n")
                    .withFile(path + "phys_state", port < active ? "5: LinkUp\n" : "2: Polling\n");
        }
        return host;
    }

    @Test
    void aHealthyHostPassesInOneRoundTrip() {
        StubHost host = withPorts(gpus(H100), 2, 2);

        Report report = Preflight.builder()
                .addChecks(Profiles.gpuHealth())
                .addChecks(Checks.deviceHealth(), Checks.sameDriver())
                .build()
                .run(List.of(host));

        assertThat(report.findings()).extracting(Finding::status).containsOnly(Status.PASS);
        assertThat(report.findings()).extracting(Finding::check).doesNotHaveDuplicates();
        assertThat(host.roundTrips).hasValue(1);
    }

    @Test
    void nothingPassesOnAHostWithoutDevicesOrWithABrokenDriver() {
        Preflight health = Preflight.builder().addChecks(Profiles.gpuHealth()).build();
        StubHost broken =
                host().with("nvidia-smi", "echo 'Failed to initialize NVML: Driver/library version mismatch'; exit 18");

        assertThat(health.run(List.of(host())).findings().stream().skip(1))
                .extracting(Finding::status)
                .containsOnly(Status.NOT_APPLICABLE);
        assertThat(health.run(List.of(broken)).findings().stream().skip(1))
                .extracting(Finding::status)
                .contains(Status.FAIL, Status.COULD_NOT_CHECK)
                .doesNotContain(Status.PASS);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ecc.errors.uncorrected.volatile.total=2  | fail | 2 uncorrected errors since the driver was loaded | --gpu-reset -i 0000:11:00.0
            ecc.errors.uncorrected.aggregate.total=1 | warn | 1 uncorrected error in its lifetime     | Report
            remapped_rows.pending=Yes                | fail | a row waits to be remapped              | --gpu-reset
            remapped_rows.pending=1                  | fail | a row waits to be remapped              | --gpu-reset
            remapped_rows.failure=Yes                | fail | a row could not be remapped             | report the GPU
            retired_pages.pending=Yes                | fail | a page waits to be retired              | --gpu-reset
            fabric.state=In Progress                 | fail | its registration is In Progress, Success | reboot
            fabric.status=Timeout                    | fail | its registration is Completed, Timeout  | reboot
            fabric.health.summary=Unhealthy          | fail | unhealthy                               | reboot
            pcie.link.width.current=8                | fail | x8, where others have x16               | reboot
            """)
    void aFaultNamesItsGpuAndWhatToDo(String field, String status, String found, String action) {
        Finding finding = gpus(H100, field).finding(checkOf(field));

        assertThat(StubHost.result(finding)).isEqualTo(status + ": GPU 1 at 0000:11:00.0: " + found);
        assertThat(finding.advice().orElseThrow()).contains(action);
        assertThat(finding.remedy()).isEmpty();
    }

    /** Real output of every field, which is third-party data and lies beside the checkout. */
    @Tag("captures")
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            h100-590     | pass: none | registered, but no health is reported
            h100-mig-590 | not applicable: remapped_rows.failure is not supported in MIG mode | registered, but no health is reported
            l40s-595     | pass: none | no fabric is reported
            """)
    void theFieldsOfRealGpusAreUnderstood(String name, String rows, String fabric) throws IOException {
        Path capture = Lab.root().resolve("../shared/tool-outputs/nvidia-smi-csv-" + name + "-all-fields.txt");
        StubHost host = host().withFile("/fields", Files.readString(capture))
                .with("nvidia-smi", "case $1 in --query-gpu*) cat \"$HOME/fields\";; esac");

        assertThat(Stream.of(Checks.eccErrors(), Checks.remappedRows(), Checks.fabricHealth(), Checks.pcieWidth())
                        .map(host::result))
                .containsExactly("pass: none", rows, "not applicable: " + fabric, "pass: x16");
    }

    private static Check checkOf(String field) {
        return switch (field.substring(0, 3)) {
            case "ecc" -> Checks.eccErrors();
            case "fab" -> Checks.fabricHealth();
            case "pci" -> Checks.pcieWidth();
            default -> Checks.remappedRows();
        };
    }

    @ParameterizedTest
    @CsvSource({
        "ecc.errors.uncorrected.volatile.total, COULD_NOT_CHECK",
        "remapped_rows.pending, COULD_NOT_CHECK",
        "pcie.link.width.current, COULD_NOT_CHECK",
        "fabric.health.summary, NOT_APPLICABLE"
    })
    void aFieldThatIsUnknownOrForbiddenNeverPasses(String field, Status ifUnknown) {
        assertThat(StubHost.findings(
                        checkOf(field),
                        gpus(H100).withVariable("UNKNOWN", field),
                        gpus(H100, field + "=[Insufficient Permissions]"),
                        gpus(H100, field + "=[GPU is lost]"),
                        gpus(H100, field + "=something new")))
                .extracting(Finding::status)
                .containsExactly(ifUnknown, Status.COULD_NOT_CHECK, Status.COULD_NOT_CHECK, Status.COULD_NOT_CHECK);
    }

    @Test
    void aPassSaysWhichGpusItDoesNotCover() {
        StubHost mig =
                gpus(H100, "mig.mode.current=Enabled", "remapped_rows.pending=[N/A]", "remapped_rows.failure=[N/A]");
        StubHost lost = gpus(H100)
                .with(
                        "nvidia-smi",
                        "echo 'Unable to determine the device handle for GPU0000:5E:00.0: Unknown Error'\n"
                                + NVIDIA_SMI);

        assertThat(mig.result(Checks.remappedRows()))
                .isEqualTo(
                        "pass: none on 1 of 2 GPUs; on the others, remapped_rows.failure is not supported in MIG mode");
        assertThat(lost.result(Checks.eccErrors())).startsWith("could not check: NVIDIA device at 0000:5e:00.0");
    }

    @Test
    void narrowSlotsEverywhereAreOnlyAWarning() {
        StubHost narrow = gpus("NVIDIA L4", "name=NVIDIA T4", "pcie.link.width.current=8");

        assertThat(results(Checks.pcieWidth(), narrow, gpus(H100)))
                .containsExactly("warn: GPU 1 at 0000:11:00.0: x8 of x16", "pass: x16");
        assertThat(results(Checks.pcieWidth(), narrow, gpus("NVIDIA T4")).get(0))
                .isEqualTo("fail: GPU 1 at 0000:11:00.0: x8, where others have x16");
    }

    @Test
    void nvLinksAreCountedByModelOrElseAgainstPeers() {
        String all = links(18, "26.562 GB/s");
        String none = "NVML: Unable to retrieve NVLink information as all links are inActive\n";

        assertThat(results(
                        Checks.gpuLinks(),
                        withLinks(gpus(H100), all, links(17, "26.562 GB/s") + links(1, "<inactive>")),
                        withLinks(gpus("NVIDIA H200"), all, none),
                        withLinks(gpus("NVIDIA B200"), links(18, "50 GB/s"), all),
                        withLinks(gpus(H100), all, "Insufficient Permissions\n"),
                        withLinks(gpus(H100, "mig.mode.current=Enabled"), all, none),
                        withLinks(gpus("NVIDIA A100-SXM4-80GB"), links(12, "25 GB/s"), links(12, "25 GB/s")),
                        withLinks(gpus("NVIDIA H100 PCIe"), none, none),
                        withLinks(gpus("NVIDIA H200 NVL"), all, links(12, "26.562 GB/s"))))
                .containsExactly(
                        "fail: GPU 1 at 0000:11:00.0: 17 of 18 NVLinks are active",
                        "fail: GPU 1 at 0000:11:00.0: 0 of 18 NVLinks are active",
                        "fail: GPU 1 at 0000:11:00.0: an NVLink runs at 26.562 GB/s, not 50",
                        "could not check: GPU 1 at 0000:11:00.0: nvidia-smi nvlink -s lists none of its links",
                        "pass: 18 NVLinks on 1 of 2 GPUs; on the others, NVLink is off in MIG mode",
                        "pass: 12 NVLinks",
                        "not applicable: no active NVLink",
                        "warn: GPU 1 at 0000:11:00.0: 12 NVLinks, where another GPU has 18");
    }

    private StubHost logging(String... xids) {
        StringBuilder log = new StringBuilder(BOOT);
        List.of(xids).forEach(xid -> log.append("[ 12.5] NVRM: Xid (PCI:0000:3b:00): " + xid + "\n"));
        return host().with("nvidia-smi", "sleep 600")
                .withFile("/log", log.toString())
                .with("dmesg", "cat \"$HOME/log\"");
    }

    @Test
    void onlyFatalXidsFailAndTheDriversLastWordCounts() {
        String asks = "154, GPU recovery action changed from 0x0 (None) to ";
        String recovered = "154, GPU recovery action changed from 0x1 (GPU Reset Required) to 0x0 (None)";

        assertThat(StubHost.findings(
                        Checks.xidErrors(),
                        logging("13, pid=79, Graphics Exception", "94, Contained", "145, RLW_RXPIPE Nonfatal XC0"),
                        logging("48, pid=1, DBE", "31, MMU Fault", "48, pid=2, DBE"),
                        logging("119, Timeout", "79, GPU has fallen off the bus."),
                        logging("149, NETIR Fatal   XC0", "149, NETIR Nonfatal XC0"),
                        logging(asks + "0x2 (Node Reboot Required)"),
                        logging("95, Uncontained", asks + "0x1 (GPU Reset Required)", recovered),
                        logging("95, Uncontained", recovered, "95, Uncontained")))
                .map(finding -> StubHost.result(finding).replace("GPU at 0000:3b:00.0: ", "")
                        + finding.advice().orElse("").replaceFirst(".*?(reset|reboot|Report).*", " > $1"))
                .containsExactly(
                        "pass: none",
                        "fail: Xid 48 > reset",
                        "fail: Xid 119, 79 > reboot",
                        "fail: Xid 149 > reset",
                        "fail: Xid 154 > reboot",
                        "warn: Xid 95, 154, from which it has recovered > Report",
                        "fail: Xid 95 > reset");
    }

    @Test
    void aLogThatIsClosedOrCutShortNeverPasses() {
        String closed = "echo 'dmesg: read kernel buffer failed: Operation not permitted' >&2; exit 1";
        String journal = "Linux version 6.8.0\nNVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.";

        assertThat(results(
                        Checks.xidErrors(),
                        logging().with("dmesg", closed).with("journalctl", ""),
                        logging().printing("dmesg", "[9000.1] eth0: link up"),
                        logging().printing("dmesg", "[9000.1] eth0: link up").printing("journalctl", journal),
                        logging().with("dmesg", closed).printing("journalctl", "Linux version 6.8.0")))
                .containsExactly(
                        "could not check: reading the kernel's log needs root, passwordless sudo or the group systemd-journal",
                        "warn: none, but the kernel's log no longer goes back to the boot",
                        "fail: GPU at 0000:3b:00.0: Xid 79",
                        "pass: none");
    }

    @Test
    void aFloodOfXidsStaysWithinAProbesLimit() {
        String[] flood =
                "48, pid=1, name=python, a double-bit error;".repeat(30_000).split(";", -1);

        assertThat(logging(flood).result(Checks.xidErrors())).isEqualTo("fail: GPU at 0000:3b:00.0: Xid 48");
    }

    @Test
    void rdmaPortsAreCountedAgainstOtherHostsOrANumber() {
        StubHost good = withPorts(host(), 2, 3);
        StubHost bad = withPorts(host(), 1, 3);

        assertThat(results(Checks.rdmaPorts(), good, bad, host()))
                .containsExactly(
                        "pass: 2 active",
                        "fail: 1 active, not 2; mlx5_1/1 is DOWN, Polling",
                        "fail: 0 active, not 2; mlx5_0/1 is missing; mlx5_1/1 is missing");
        assertThat(bad.result(Checks.rdmaPorts()))
                .isEqualTo("not applicable: 1 of 3 ports active, and no other host to compare with");
        assertThat(good.result(Checks.rdmaPorts(3))).isEqualTo("fail: 2 active, not 3; mlx5_2/1 is DOWN, Polling");
        assertThat(withPorts(host(), 0, 1).result(Checks.rdmaPorts())).isEqualTo("warn: 0 of 1 port active");
        assertThatThrownBy(() -> Checks.rdmaPorts(0)).hasMessageContaining("minimum");
    }
}
