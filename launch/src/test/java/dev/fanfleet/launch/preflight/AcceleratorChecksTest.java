package dev.fanfleet.launch.preflight;

import static dev.fanfleet.launch.preflight.StubHost.results;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.accelerators.Mps;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AcceleratorChecksTest {
    @TempDir
    Path directory;

    private StubHost host(String name) {
        return new StubHost(directory, name);
    }

    private StubHost gpus(String name, int count, String driver) {
        return host(name).withGpus(count, driver, "Default", "8.0");
    }

    private static StubHost withPci(StubHost host, String deviceClass) {
        String device = "/sys/bus/pci/devices/" + deviceClass;
        return host.withFile(device + "/vendor", "0x10de\n").withFile(device + "/class", deviceClass + "\n");
    }

    private static List<String> problems(Shell... hosts) {
        return Preflight.builder()
                .addChecks(Checks.deviceHealth(), Checks.sameDeviceCount(), Checks.sameDriver())
                .build()
                .run(List.of(hosts))
                .problems()
                .stream()
                .map(finding -> finding.host() + " " + finding.check() + " " + StubHost.result(finding))
                .toList();
    }

    @Test
    void theOddCountAndTheOddDriverFail() {
        assertThat(problems(gpus("a", 4, "550.54"), gpus("b", 3, "550.54"), gpus("c", 4, "535.9"), host("d")))
                .containsExactly(
                        "b device count fail: 3 cards, but most hosts have 4 cards",
                        "d device count fail: no accelerator",
                        "c same driver fail: 535.9, but most hosts have 550.54");
        assertThat(results(
                        Checks.deviceCount(Vendor.NVIDIA, 4),
                        gpus("e", 4, "550.54"),
                        gpus("f", 5, "550.54"),
                        host("g")))
                .containsExactly("pass: 4", "fail: 5", "fail: 0");
    }

    @Test
    void oneDeadGpuAmongGoodOnesFailsThoughTheToolExitsWithZero() {
        assertOneOfFourIsLost("""
                Unable to determine the device handle for gpu 0000:18:00.0: Unknown Error
                GPU 1: Synthetic (UUID: GPU-00000000-0000-0000-0000-000000000001)
                GPU 2: Synthetic (UUID: GPU-00000000-0000-0000-0000-000000000002)
                GPU 3: Synthetic (UUID: GPU-00000000-0000-0000-0000-000000000003)""");
    }

    @Test
    @Tag("captures")
    void aRealListingWithAGpuOffTheBusFails() throws IOException {
        assertOneOfFourIsLost(Files.readString(Path.of(
                System.getProperty("fanfleet.root"), "../shared/tool-outputs/nvidia-smi-L-one-gpu-off-the-bus.txt")));
    }

    /** See https://github.com/NordicHPC/sonar/issues/72: only the listing goes on past the lost GPU. */
    private void assertOneOfFourIsLost(String listing) {
        StubHost host = host("a")
                .withFile("/listing", listing)
                .with("nvidia-smi", "if [ $1 = -L ]; then cat \"$HOME/listing\"; else head -n 1 \"$HOME/listing\"; fi");

        Report report = Preflight.builder()
                .addChecks(Profiles.gpuCluster())
                .addChecks(Checks.deviceCount(Vendor.NVIDIA, 4))
                .build()
                .run(List.of(host));

        assertThat(report.passed()).isFalse();
        assertThat(report.findings())
                .filteredOn(finding -> finding.check().equals("device health"))
                .map(StubHost::result)
                .singleElement()
                .asString()
                .startsWith("fail")
                .contains("0000:18:00.0");
        assertThat(report.findings()).last().extracting(StubHost::result).isEqualTo("fail: 3");
    }

    @Test
    void aBrokenOrMissingDriverIsNeverTakenForAHostWithoutGpus() {
        StubHost mismatched = host("a")
                .with("nvidia-smi", "echo 'Failed to initialize NVML: Driver/library version mismatch'; exit 18");
        for (StubHost host : List.of(mismatched, withPci(host("b"), "0x030200"))) {
            assertThat(problems(host))
                    .satisfiesExactly(
                            health -> assertThat(health).containsPattern("device health fail: .*(mismatch|PCI bus)"),
                            count -> assertThat(count).contains("could not check"),
                            driver -> assertThat(driver).contains("could not check"));
            assertThat(host.result(Checks.minDriver(Vendor.NVIDIA, "440"))).startsWith("could not check");
        }
    }

    @Test
    void theBusAndTheExitCodeRevealFaultsThatTheListingDoesNot() {
        StubHost fallen = gpus("a", 1, "550.54")
                .printing("lspci", "0000:3b:00.0 0302: 10de:20b0 (rev ff)\n0000:00:1f.0 0601: 8086:a1c1 (rev ff)");
        StubHost corrupt = gpus("b", 1, "550.54").withVariable("SMI_EXIT", "14");
        assertThat(results(Checks.deviceHealth(), fallen, corrupt))
                .containsExactly(
                        "fail: the device at 0000:3b:00.0 has fallen off the bus",
                        "fail: the NVIDIA tool ended with exit code 14");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Reset", "Reboot", "Drain P2P", "Drain and Reset"})
    void aGpuThatNeedsRecoveryFails(String action) {
        Finding finding = answering("a", action, "no_such_field").finding(Checks.deviceHealth());

        assertThat(StubHost.result(finding)).startsWith("fail").contains("0000:11:00.0", action);
        assertThat(finding.found()).doesNotContain("0000:10:00.0");
        assertThat(finding.advice().orElseThrow()).contains("nvidia-smi --gpu-reset");
    }

    @Test
    void aDriverThatKnowsFewerFieldsIsStillAskedForTheRest() {
        String control = "echo 100.0";
        StubHost noRecovery = answering("b", "", "gpu_recovery_action").with("nvidia-cuda-mps-control", control);

        assertThat(results(
                        Checks.deviceHealth(),
                        answering("a", "None", "no_such_field"),
                        noRecovery,
                        answering("c", "", "gpu_recovery_action compute_cap"),
                        answering("d", "", "gpu_recovery_action compute_cap mig.mode.current"),
                        answering("e", "[N/A]", "no_such_field")))
                .containsOnly("pass: no fault");
        assertThat(noRecovery.result(
                        Checks.mps(Mps.builder().threadPercentage(25).build())))
                .isEqualTo("fail: compute capability 6.0, where these settings need 7.0");
    }

    /** Two GPUs, and a tool that prints only the fields asked for and refuses the whole query for an unknown one. */
    private StubHost answering(String name, String secondGpusAction, String unknownFields) {
        return host(name).with("nvidia-smi", """
                [ "$1" = -L ] && exit
                fields=${1#*=}
                for unknown in %s; do
                  case $fields in *$unknown*) echo "Field \\"$unknown\\" is not a valid field to query."; exit 2;; esac
                done
                row() {
                  echo "$fields" | sed "s/index/$1/; s/uuid/GPU-$1/; s/pci.bus_id/00000000:1$1:00.0/; s/compute_cap/6.0/
                    s|gpu_recovery_action|$2|; s/memory.total/1024/; s/mig.mode.current/Disabled/"
                }
                echo "$fields"; row 0 None; row 1 '%s'
                """.formatted(unknownFields, secondGpusAction));
    }

    @Test
    void aHungToolLeavesTheOtherChecksTheirResults() {
        Report report = Preflight.builder()
                .addChecks(Checks.deviceHealth(), Checks.programs("bash"))
                .probeTimeLimit(Duration.ofSeconds(2))
                .build()
                .run(List.of(host("a").with("nvidia-smi", "sleep 600")));
        assertThat(report.findings())
                .extracting(Finding::status)
                .containsExactly(Status.PASS, Status.COULD_NOT_CHECK, Status.PASS);
    }

    @Test
    void gaudiCardsCountToo() {
        StubHost host = host("a")
                .printing("hl-smi", "index, module_id, driver_version\n0, 3, 1.21.0-ab12cd3\n1, 2, 1.21.0-ab12cd3");
        assertThat(problems(host)).isEmpty();
        assertThat(host.result(Checks.deviceCount(Vendor.GAUDI, 2))).isEqualTo("pass: 2");
        assertThat(host.result(Checks.minDriver(Vendor.GAUDI, "1.9"))).isEqualTo("pass: 1.21.0-ab12cd3");
    }

    @Test
    void driversCompareAsNumbersEvenWithAnOldTool() {
        assertThat(results(
                        Checks.minDriver(Vendor.NVIDIA, "440.33"),
                        host("a").withGpus(1, "440.100", "Default", ""),
                        gpus("b", 1, "440.9"),
                        host("c")))
                .containsExactly("pass: 440.100", "fail: 440.9", "not applicable: no NVIDIA device");
    }

    @Test
    void theComputeModeIsSetByName() {
        Finding finding = gpus("a", 2, "550.54").finding(Checks.exclusiveComputeMode());
        assertThat(finding.found()).isEqualTo("Default on 2 of 2 GPUs");
        assertThat(finding.remedy()).singleElement().asString().startsWith("nvidia-smi -c EXCLUSIVE_PROCESS");
        assertThat(results(
                        Checks.defaultComputeMode(),
                        gpus("b", 2, "550.54"),
                        host("c").withGpus(1, "550.54", "[N/A]", "8.0")))
                .containsExactly("pass: Default", "could not check: the tool did not report it");
    }

    @Test
    void thePersistenceDaemonMustRunAndSurviveAReboot() {
        assertThat(results(
                        Checks.persistenceDaemon(),
                        gpus("a", 1, "550.54").printing("systemctl", "enabled"),
                        gpus("b", 1, "550.54").printing("systemctl", "disabled"),
                        gpus("c", 1, "550.54").with("systemctl", "exit 3"),
                        gpus("d", 1, "550.54"),
                        host("e")))
                .containsExactly(
                        "pass: running",
                        "fail: running, but not enabled at boot",
                        "fail: not running",
                        "could not check: neither systemctl nor pgrep is on the PATH",
                        "not applicable: no NVIDIA device");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            N/A, N/A           | 0x030200 | 3 | not applicable: no NVSwitch
            N/A, N/A           | 0x068000 | 3 | fail: not running
            [N/A], [N/A]       | 0x068000 | 0 | pass: running
            Completed, Success | 0x030200 | 3 | pass: the fabric is up
            Completed, Success | 0x068000 | 0 | pass: the fabric is up
            Completed, Success | 0x068000 | 3 | fail: not running
            In Progress, N/A   | 0x068000 | 0 | fail: the fabric is In Progress, N/A
            """)
    void theFabricManagerMattersOnlyWithSwitches(String state, String pciClass, int systemctl, String result) {
        StubHost host = withPci(host("a"), pciClass)
                .printing("nvidia-smi", state + "\n" + state)
                .with("systemctl", "exit " + systemctl);
        assertThat(host.result(Checks.fabricManager())).isEqualTo(result);
    }

    @Test
    void aFabricThatOnceCameUpProvesNeitherItsManagerNorItsHealth() {
        String up = "case $1 in *summary) echo Completed, Success, %s;; *) echo Completed, Success;; esac";
        StubHost stopped = withPci(host("a"), "0x068000")
                .with("nvidia-smi", up.formatted("Healthy"))
                .with("systemctl", "exit 3");

        assertThat(stopped.finding(Checks.fabricManager()).remedy())
                .containsExactly("systemctl enable --now nvidia-fabricmanager");
        assertThat(results(
                        Checks.fabricManager(),
                        withPci(host("b"), "0x068000").with("nvidia-smi", up.formatted("Healthy")),
                        withPci(host("c"), "0x068000")
                                .with("nvidia-smi", up.formatted("Healthy"))
                                .printing("systemctl", "disabled"),
                        host("d").with("nvidia-smi", up.formatted("Unhealthy")),
                        host("e").with("nvidia-smi", up.formatted("ignored; exit 2"))))
                .containsExactly(
                        "warn: the fabric is up, but its manager cannot be seen from here",
                        "warn: running, but not enabled at boot",
                        "fail: the fabric is Completed, Success, Unhealthy",
                        "pass: the fabric is up");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            4026532101 | ''        | warn: the fabric is up, but its manager cannot be seen from here
            4026532101 | not-found | warn: the fabric is up, but its manager cannot be seen from here
            4026532101 | enabled   | fail: not running
            4026531836 | ''        | fail: not running
            """)
    void aContainerThatCannotSeeTheFabricManagerDoesNotCallItStopped(String namespace, String unit, String result) {
        StubHost host = withPci(host("a"), "0x068000")
                .printing("nvidia-smi", "Completed, Success")
                .printing("readlink", "pid:[" + namespace + "]")
                .with("pgrep", "exit 1")
                .with("systemctl", "[ $1 = is-enabled ] && echo " + unit);

        assertThat(host.result(Checks.fabricManager())).isEqualTo(result);
    }

    @Test
    void aPastedPathOrNameIsRefusedBeforeAnyHostIsAsked() {
        assertThatThrownBy(() -> Checks.ports(List.of("node1\u200b"), 29500)).hasMessageContaining("node1\\u200b");
        assertThatThrownBy(() -> Checks.programs("rsync ")).hasMessageContaining("\"rsync \"");
        assertThatThrownBy(() -> Checks.sharedDirectory("/scratch\u00a0")).hasMessageContaining("/scratch\\u00a0");
    }

    @Test
    void oldPackagesAreToldFromCurrentAndUnrelatedOnes() {
        StubHost redHat = host("a").with("yum", "").printing("rpm", """
                cuda-cudart-10-1 10.1.243
                cuda-cudart-10-2 10.2.89
                cuda-repo-rhel7-9-2-local 9.2.148
                libcublas-12-4 12.4.5
                libcurl 7.29.0
                nvidia-container-toolkit 1.0.5
                nvidia-driver-latest 440.33.01
                kmod-nvidia-latest-dkms 418.87.00
                cuda-drivers 410.104""");
        StubHost debian = host("b")
                .with("apt-get", "")
                .printing(
                        "dpkg-query",
                        "ii  nvidia-cuda-toolkit 10.1.243-3\nrc  nvidia-driver-396 396.54-0\nhi  nvidia-driver-410 410.79-0");

        assertThat(StubHost.findings(Checks.noOldNvidiaPackages("10.2", "440"), redHat, debian, host("c")))
                .map(finding -> finding.status() + finding.advice().orElse("").replaceFirst(".*:", ""))
                .containsExactly(
                        "fail yum remove cuda-cudart-10-1 cuda-drivers cuda-repo-rhel7-9-2-local kmod-nvidia-latest-dkms",
                        "fail apt-get remove nvidia-cuda-toolkit nvidia-driver-410",
                        "could not check");
    }

    @Test
    void mpsNeedsItsProgramACapableGpuAndDaemonsThatAnswer() {
        String control =
                "case $CUDA_MPS_PIPE_DIRECTORY in *_0) echo 100.0;; *) echo Cannot find MPS control daemon; exit 1;; esac";
        StubHost ready = gpus("a", 2, "550.54").with("nvidia-cuda-mps-control", control);
        StubHost pascal = host("b").withGpus(1, "550.54", "Default", "6.0").with("nvidia-cuda-mps-control", control);

        assertThat(results(
                        Checks.mps(Mps.builder().threadPercentage(25).build()),
                        ready,
                        pascal,
                        gpus("c", 1, "550.54"),
                        host("d")))
                .containsExactly(
                        "pass: ready",
                        "fail: compute capability 6.0, where these settings need 7.0",
                        "fail: no nvidia-cuda-mps-control",
                        "fail: no NVIDIA GPU");
        assertThat(results(Checks.mps(Mps.bright().build()), ready, pascal))
                .containsExactly("fail: no daemon answers at /var/spool/cuda_mps/mps_1", "pass: ready");
        assertThat(ready.result(Checks.mps(Mps.builder().directory("/no/such").build())))
                .isEqualTo("fail: cannot write in /no/such");
    }

    @Test
    void hostsThatHaveAllLostEveryCardDoNotPassForBeingAlike() {
        StubHost host = host("a").printing("lspci", "0000:3b:00.0 0302: 10de:20b0 (rev ff)");

        assertThat(results(Checks.sameDeviceCount(), host, host)).containsOnly("could not check: no device answers");
    }

    @Test
    void aCardThatTheToolLeavesOutIsNoticedExceptInAJob() {
        StubHost host = withPci(withPci(gpus("a", 1, "550.54"), "0x030200"), "0x030000");

        assertThat(host.result(Checks.deviceHealth()))
                .isEqualTo("warn: the NVIDIA tool lists 1 of the 2 cards on the PCI bus");
        assertThat(host.withVariable("CUDA_VISIBLE_DEVICES", "0").result(Checks.deviceHealth()))
                .isEqualTo("pass: no fault");
    }
}
