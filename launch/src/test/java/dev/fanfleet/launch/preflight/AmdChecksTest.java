package dev.fanfleet.launch.preflight;

import static dev.fanfleet.launch.preflight.StubHost.results;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.accelerators.Vendor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Synthetic trees of the kernel's files. */
class AmdChecksTest {
    private static final String NODES = "/sys/class/kfd/kfd/topology/nodes/";
    private static final String CARDS = "/sys/bus/pci/drivers/amdgpu/";

    @TempDir
    Path directory;

    private int hosts;

    private StubHost host() {
        return new StubHost(directory, "host" + hosts++).owning("/sys/module");
    }

    private static StubHost onBus(StubHost host, String address, String vendor, String pciClass) {
        return host.withFile("/sys/bus/pci/devices/" + address + "/vendor", vendor + "\n")
                .withFile("/sys/bus/pci/devices/" + address + "/class", pciClass + "\n");
    }

    /** Healthy MI300X cards, of which the first {@code linked} have xGMI links to one another. */
    private StubHost gpus(int count, int linked) {
        StubHost host = host().withFile(NODES + "0/properties", "simd_count 0\n")
                .withFile("/sys/module/amdgpu/version", "6.10.5\n");
        for (int node = 1; node <= count; node++) {
            String address = "0000:0" + node + ":00.0";
            onBus(host, address, "0x1002", "0x120000")
                    .withFile(
                            NODES + node + "/properties",
                            "simd_count 1216\nvendor_id 4098\ndevice_id 29857\nlocation_id " + node * 256 + "\n")
                    .withFile(CARDS + address + "/ras/umc_err_count", "ue: 0\nce: 9\n")
                    .withFile(CARDS + address + "/ras/xgmi_wafl_err_count", "ue: 0\nce: 0\n")
                    .withFile(CARDS + address + "/ras/gpu_vram_bad_pages", "")
                    .withFile(CARDS + address + "/current_link_width", "16\n")
                    .withFile(CARDS + address + "/max_link_width", "16\n");
            for (int to = 1; to <= linked && node <= linked; to++) {
                host.withFile(
                        NODES + node + "/io_links/" + to + "/properties", "type 11\nnode_to " + to + "\nweight 15\n");
            }
        }
        return host;
    }

    @Test
    void aHealthyHostPassesInOneRoundTrip() {
        StubHost host = gpus(3, 3);

        Report report = Preflight.builder()
                .addChecks(Profiles.gpuHealth())
                .addChecks(Checks.deviceCount(Vendor.AMD, 3), Checks.minDriver(Vendor.AMD, "6.8"))
                .build()
                .run(List.of(host));

        assertThat(report.problems()).isEmpty();
        assertThat(report.findings())
                .filteredOn(finding -> finding.status() == Status.PASS)
                .map(Finding::found)
                .endsWith("no fault", "none", "none", "2 xGMI links", "x16", "3", "6.10.5");
        assertThat(host.roundTrips).hasValue(1);
    }

    @Test
    void cardsAndDriversAreComparedAcrossHosts() {
        StubHost odd = gpus(1, 0).withFile("/sys/module/amdgpu/version", "6.8.5\n");

        assertThat(results(Checks.sameDeviceCount(), gpus(2, 2), gpus(2, 2), odd))
                .containsExactly("pass: 2 cards", "pass: 2 cards", "fail: 1 card, but most hosts have 2 cards");
        assertThat(results(Checks.sameDriver(), gpus(1, 0), gpus(1, 0), odd))
                .endsWith("fail: 6.8.5, but most hosts have 6.10.5");
    }

    @Test
    void aCardWithoutItsDriverIsNoticedButAHostsOwnGraphicsAreNot() {
        StubHost integrated = onBus(host(), "0000:01:00.0", "0x10de", "0x030200")
                .withGpus(1, "580.1", "Default", "9.0")
                .withFile(NODES + "0/properties", "simd_count 4\nvendor_id 4098\n");

        assertThat(results(
                        Checks.deviceHealth(),
                        onBus(host(), "0000:05:00.0", "0x1002", "0x120000"),
                        onBus(gpus(1, 0), "0000:05:00.0", "0x1002", "0x120000"),
                        onBus(host(), "0000:05:00.0", "0x1002", "0x030000")))
                .containsExactly(
                        "fail: AMD cards are on the PCI bus, but their driver is not loaded",
                        "warn: the AMD driver lists 1 of the 2 cards on the PCI bus",
                        "not applicable: no accelerator");
        assertThat(integrated.result(Checks.sameDeviceCount())).isEqualTo("pass: 1 card");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ras/gfx_err_count       | ue: 2              | ECC errors    | 2 uncorrected errors since the driver was loaded
            ras/gpu_vram_bad_pages  | 0x01 : 0x1000 : P  | remapped rows | a page waits to be retired
            ras/gpu_vram_bad_pages  | 0x01 : 0x1000 : F  | remapped rows | a page could not be retired
            ras/xgmi_wafl_err_count | ue: 1              | GPU links     | 1 uncorrected xGMI error
            current_link_width      | 8                  | PCIe width    | x8, where others have x16
            """)
    void aFaultNamesItsGpuAndWhatToDo(String file, String text, String check, String found) {
        StubHost host = gpus(2, 2).withFile(CARDS + "0000:02:00.0/" + file, text + "\n");

        Report report =
                Preflight.builder().addChecks(Profiles.gpuHealth()).build().run(List.of(host));

        assertThat(report.problems())
                .allSatisfy(finding -> assertThat(finding.advice().orElseThrow())
                        .contains("report the GPU")
                        .doesNotContain("nvidia"))
                .filteredOn(finding -> !finding.check().equals("device health"))
                .map(finding -> finding.check() + ", " + StubHost.result(finding))
                .containsExactly(check + ", fail: GPU 1 at 0000:02:00.0: " + found);
    }

    @Test
    void onlyTheGpuThatLostItsLinksIsNamed() {
        assertThat(gpus(3, 2).result(Checks.gpuLinks()))
                .isEqualTo("fail: GPU 2 at 0000:03:00.0: xGMI links to 0 of 2 other GPUs");
    }

    @Test
    void aFileThatIsMissingNeverPasses() throws IOException {
        StubHost host = gpus(1, 0);
        for (String file : List.of("ras/umc_err_count", "ras/gpu_vram_bad_pages", "current_link_width")) {
            Files.delete(host.path(CARDS.substring(1) + "0000:01:00.0/" + file));
        }

        assertThat(List.of(Checks.eccErrors(), Checks.remappedRows(), Checks.pcieWidth()))
                .map(check -> host.finding(check).status())
                .containsOnly(Status.COULD_NOT_CHECK);
    }
}
