package dev.fanfleet.samples.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.testkit.SimulatedAttachment;
import dev.fanfleet.testkit.SimulatedRequest;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A client that shares nothing with ours checks the simulator's wire format and its signature check. */
@Tag("lab")
class OpenTofuLabTest {
    private static final String RESTORE = """
            resource "oci_core_volume_backup" "backup" {
              volume_id     = var.dataset
              type          = "FULL"
              display_name  = "backup"
              freeform_tags = { state = "old" }
            }

            resource "oci_core_volume" "restored" {
              compartment_id      = var.compartment
              availability_domain = "Simu:PHX-AD-2"
              freeform_tags       = { state = "new" }

              source_details {
                type = "volumeBackup"
                id   = oci_core_volume_backup.backup.id
              }
            }
            """;

    @Test
    void itAppliesFindsNothingToChangeAndDestroys() throws IOException {
        try (Scene scene = new Scene(9, Latencies.NONE);
                OpenTofu tofu = new OpenTofu(scene)) {
            tofu.add("restore", RESTORE);
            tofu.init();

            tofu.apply(OpenTofu.DEFAULT_PARALLELISM);
            assertThat(scene.simulator.volumes())
                    .hasSize(3)
                    .filteredOn(volume -> volume.availabilityDomain().endsWith("AD-2"))
                    .extracting(volume -> volume.backupId().orElseThrow())
                    .containsExactly(scene.simulator.backups().get(0).id());
            assertThat(scene.simulator.attachments())
                    .extracting(SimulatedAttachment::instanceId)
                    .containsExactlyInAnyOrderElementsOf(scene.nodes);

            tofu.requireEmptyPlan();

            tofu.destroy();
            assertThat(scene.simulator.leftovers()).isEmpty();
            assertThat(scene.simulator.requests())
                    .extracting(SimulatedRequest::status)
                    .containsOnly(200, 204);
        }
    }
}
