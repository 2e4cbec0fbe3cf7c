package dev.fanfleet.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Link;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.Event;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.LocalLauncher;
import dev.fanfleet.launch.preflight.Checks;
import dev.fanfleet.launch.preflight.Preflight;
import dev.fanfleet.launch.preflight.Report;
import dev.fanfleet.launch.run.Run;
import dev.fanfleet.launch.run.Runner;
import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.MultiattachPlan;
import dev.fanfleet.oci.storage.Nodes;
import dev.fanfleet.oci.storage.OciStorage;
import dev.fanfleet.oci.storage.OciSupply;
import dev.fanfleet.oci.storage.PlannedVolume;
import dev.fanfleet.testkit.OciSimulator;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Plans, results and reports from real calls, and the descriptions that need a storage. */
class WrittenValuesTest {
    private static JsonNode tree(Object value) throws IOException {
        return new ObjectMapper().readTree(Json.write(value));
    }

    @Test
    void aPlanShowsEachVolumesParentAndEachNodesPlace() throws IOException {
        try (OciSimulator cloud = OciSimulator.start();
                OciStorage oci = OciStorage.builder()
                        .configFile(cloud.configFile())
                        .endpoint(cloud.endpoint())
                        .nodeShells(node -> Shell.local())
                        .build()) {
            String dataset = cloud.addVolume();
            List<String> nodes = cloud.addInstances(13);
            String text = """
                    {"name": "a", "dataset": "%s", "readersPerVolume": 1, "nodes": {"instances": %s}}""".formatted(dataset, Json.write(nodes));
            MultiattachPlan plan = oci.plan(OciJson.read(text, Multiattach.class, oci));

            JsonNode written = tree(plan);

            assertThat(written.get("fingerprint").asText()).isEqualTo(plan.fingerprint());
            assertThat(written.at("/estimate/costPerHour").decimalValue()).isPositive();
            assertThat(written.at("/volumes/0/id").asText()).isEqualTo(dataset);
            assertThat(written.findValues("newNodes"))
                    .map(list -> list.get(0).asText())
                    .containsExactlyInAnyOrderElementsOf(nodes);
            assertThat(plan.volumes()).extracting(PlannedVolume::round).containsOnly(0, 1, 2);
            assertThat(written.findValuesAsText("parent"))
                    .hasSize(12)
                    .isSubsetOf(written.get("volumes").findValuesAsText("name"));
            assertThat(Json.read(written.get("multiattach").toString(), Multiattach.class))
                    .isEqualTo(plan.multiattach());
            assertThatThrownBy(() -> Json.read(text, Multiattach.class))
                    .hasMessageContainingAll("dataset: is an OCID", "OciJson");

            Multiattach share = plan.multiattach().toBuilder()
                    .nodes(Nodes.granted(cloud.compartmentId()))
                    .mountAt("/mnt/a")
                    .build();
            Run run = Run.builder()
                    .name("a")
                    .launch(Launch.builder().command("a").workingDirectory("/a").build())
                    .addDatasets(oci.supply(share))
                    .build();
            assertThat(OciJson.read(Json.write(run), Run.class, oci).datasets())
                    .map(supply -> ((OciSupply) supply).multiattach())
                    .containsExactly(share);
        }
    }

    @Test
    void aRunsPlanEventsAndResultAreWritten(@TempDir Path directory) throws IOException {
        List<Event> events = new CopyOnWriteArrayList<>();
        Launch launch = Launch.builder()
                .command("sh", "-c", "echo broken; exit 3")
                .workingDirectory(directory.toString())
                .build();
        Run run = Run.builder().name("a").launch(launch).build();
        try (LocalLauncher local = LocalLauncher.onThisHost()) {
            Runner runner = Runner.builder(local).listener(events::add).build();

            assertThat(tree(runner.plan(run)).get("action").asText()).isEqualTo("START");
            JsonNode result = tree(runner.run(run));
            JsonNode job = tree(local.submit(launch).await());

            assertThat(result.at("/attempts/0/outcome").asText()).isEqualTo("PROGRAM_FAILED");
            assertThat(result.at("/attempts/0/lastLines/0").asText()).isEqualTo("broken");
            assertThat(job.get("exitCode").intValue()).isEqualTo(3);
            assertThat(Instant.parse(job.get("endTime").asText()))
                    .isAfterOrEqualTo(job.get("startTime").asText());
            assertThat(tree(events).findValuesAsText("run"))
                    .hasSameSizeAs(events)
                    .containsOnly("a");
        }
    }

    @Test
    void reportsAndInventoriesAreWritten() throws IOException {
        Accelerator first = Accelerator.builder(Vendor.NVIDIA)
                .index(0)
                .totalMemory(Size.mebibytes(81_559))
                .build();
        Accelerator second = Accelerator.builder(Vendor.NVIDIA).index(1).build();
        Inventory inventory = Inventory.builder()
                .addDevices(first, second)
                .putLink(first, second, Link.nvLink(18))
                .build();
        Report report = Preflight.builder()
                .addChecks(Checks.programs("no-such-program"))
                .build()
                .run(List.of(Shell.local()));

        assertThat(tree(inventory).at("/devices/0/totalMemory").asText()).isEqualTo("81559MiB");
        assertThat(tree(inventory).get("links").get(first.id()).get(second.id()).asText())
                .isEqualTo("NV18");
        assertThat(tree(DeviceSelector.nvidia().count(1).build().select(inventory))
                        .get("devices"))
                .hasSize(1);
        assertThat(tree(report).findValuesAsText("status")).containsExactly("PASS", "FAIL");
        assertThatThrownBy(() -> Json.read(Json.write(report), Report.class)).hasMessageContaining("not a description");
    }
}
