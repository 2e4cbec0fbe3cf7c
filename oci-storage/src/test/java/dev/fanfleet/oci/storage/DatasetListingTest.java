package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.CommandResult;
import dev.fanfleet.testkit.Fault;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.SimulatedInstance;
import dev.fanfleet.testkit.Transition;
import dev.fanfleet.testkit.VolumeSpec;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Listing datasets, and sweeping the loaders that a killed JVM left. */
class DatasetListingTest {
    private static final Content CONTENT = Content.command("download").withTimeLimit(Duration.ofHours(2));
    private static final Loader VM = Loader.temporary()
            .image("ocid1.image.oc1.phx.a")
            .subnet("ocid1.subnet.oc1.phx.a")
            .sshPublicKey("ssh-ed25519 AAAA test")
            .build();

    private final VirtualCloud cloud = new VirtualCloud(1);
    private final OciSimulator sim = cloud.sim;
    private final List<String> compartments = List.of(sim.compartmentId());
    private final OciStorage oci = cloud.client()
            .nodeShells(node -> command -> CommandResult.of(0, "1 5", ""))
            .build();

    @Test
    void everyDatasetIsListedOnceWithItsStateParentUsersAndCost() {
        Dataset net = cloud.load(cloud.volume("net", 1000, 2));
        Dataset fixed = oci.revise(net, cloud.volume("<fixed>", 1000, 2).build(), VM, CONTENT);
        DatasetCopy copy = DatasetCopy.builder()
                .source(net)
                .name("far")
                .availabilityDomain(sim.availabilityDomains().get(1))
                .build();
        oci.copy(copy);
        oci.apply(oci.plan(cloud.share(oci, sim.addInstances(9)).dataset(fixed).build()));
        String loader = leaveALoader("dead");
        sim.inject(Fault.stuck(Transition.BACKUP).always());
        assertThatThrownBy(() -> oci.copy(copy.toBuilder()
                        .name("slow")
                        .timeLimit(Duration.ofMinutes(1))
                        .build()))
                .isInstanceOf(CopyFailedException.class);
        String newer = sim.addVolume(
                VolumeSpec.builder().putTag("fanfleet-dataset", "9:x").build());

        DatasetListing listing = oci.datasets(sim.compartmentId());

        assertThat(listing.toString()
                        .lines()
                        .limit(6)
                        .map(line -> line.replaceAll(" +ocid1.*", "").replaceAll("  +", "|")))
                .containsExactly(
                        "4 datasets, $131.75 a month",
                        "Name|Size|State|Parent|Users|A month|Id",
                        "net|1000 GiB|sealed|-|-|$42.50",
                        "<fixed>|1000 GiB|sealed|net|run|$42.50",
                        "far|1000 GiB|sealed|net|-|$42.50",
                        "dead|100 GiB|UNSEALED|-|1 instance|$4.25");
        assertThat(listing.entries().get(1).dataset()).isEqualTo(fixed);
        assertThat(listing.entries().get(3).otherInstanceIds()).containsExactly(loader);
        assertThat(listing.loaderIds()).containsExactly(loader);
        assertThat(listing.backupIds()).hasSize(2);
        assertThat(listing.toHtml())
                .contains("&lt;fixed&gt;", loader, newer, listing.backupIds().get(0));
    }

    @Test
    void whatMayNotBeListedIsSaidAndAnOutageIsAnError() {
        sim.inject(Fault.forbidden().on("ListVolumeBackups"));
        assertThat(oci.datasets(sim.compartmentId()).toString()).contains("Warning", "inspect volume-backups");

        sim.inject(Fault.serverError().on("ListInstances").always());
        assertThatThrownBy(() -> oci.datasets(sim.compartmentId())).isInstanceOf(OciException.class);
    }

    @Test
    void aSweepTerminatesOnRequestOnlyTheLoadersPastTheirLimitAndTheLoadResumes() {
        cloud.tap = call -> call.body()
                .replace(0, call.body().length(), call.body().toString().replace("fanfleet-loader-expiry", "other"));
        String ofFirstRelease = leaveALoader("old");
        cloud.tap = call -> {};
        String dead = leaveALoader("dead");
        cloud.sleep(Duration.ofHours(4));
        String young = leaveALoader("young");
        assertThat(oci.planSweep(compartments).withLoaders().removableLoaderIds())
                .isEmpty();
        cloud.sleep(Duration.ofHours(1));

        oci.sweep(oci.planSweep(compartments));
        assertThat(sim.instances()).hasSize(3);
        SweepPlan plan = oci.planSweep(compartments).withLoaders();
        assertThat(plan.toString()).contains("TERMINATE the temporary loader " + dead, "no time limit on record");
        sim.inject(Fault.forbidden().on("TerminateInstance"));
        assertThatThrownBy(() -> oci.sweep(plan))
                .isInstanceOf(IncompleteReleaseException.class)
                .hasMessageContaining(dead);
        oci.sweep(plan);

        assertThat(sim.instances()).extracting(SimulatedInstance::id).containsExactly(ofFirstRelease, young);
        assertThat(oci.load(cloud.volume("dead", 100, 1).build(), VM, CONTENT).name())
                .isEqualTo("dead");
    }

    /** A load fails, and its clean-up does not reach OCI. */
    private String leaveALoader(String name) {
        sim.inject(Fault.forbidden().on("TerminateInstance"));
        OciStorage doomed = cloud.client()
                .nodeShells(
                        node -> command -> CommandResult.of(command.program().equals("download") ? 1 : 0, "", ""))
                .build();
        assertThatThrownBy(() -> doomed.load(cloud.volume(name, 100, 1).build(), VM, CONTENT))
                .hasMessageContaining("still billed");
        return sim.instances().get(sim.instances().size() - 1).id();
    }
}
