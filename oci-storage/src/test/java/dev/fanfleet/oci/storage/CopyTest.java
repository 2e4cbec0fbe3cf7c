package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Size;
import dev.fanfleet.testkit.Fault;
import dev.fanfleet.testkit.InstanceSpec;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.Quirk;
import dev.fanfleet.testkit.Transition;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CopyTest {
    private static final String REGION = "us-ashburn-1";
    private static final String KEY = "ocid1.key.oc1.phx.vault.near";
    private static final String FAR_KEY = "ocid1.key.oc1.iad.vault.far";

    private final VirtualCloud cloud = new VirtualCloud(1);
    private final OciSimulator sim = cloud.sim.latency(Transition.BACKUP, Duration.ofHours(2));
    private final OciSimulator far = cloud.addRegion(REGION).latency(Transition.COPY_BACKUP, Duration.ofHours(1));
    private final OciStorage oci = cloud.client().build();
    private final String secondDomain = sim.availabilityDomains().get(1);
    private final Dataset source =
            cloud.load(cloud.volume("net", 1000, 1).kmsKeyId(KEY).putTag("team", "vision"));

    private DatasetCopy.Builder near(Dataset of) {
        return DatasetCopy.builder().source(of).name("copy").availabilityDomain(secondDomain);
    }

    private DatasetCopy.Builder far(Dataset of) {
        return near(of).region(REGION).availabilityDomain(far.availabilityDomain());
    }

    @Test
    void aCopyKeepsTheKeyAndTagsAndItsSealAndMountNameTheOriginal() {
        Dataset copy = oci.copy(near(source).build());
        Dataset second = oci.copy(near(copy)
                .name("again")
                .availabilityDomain(sim.availabilityDomains().get(2))
                .build());

        assertThat(sim.leftovers()).containsExactly(source.id(), copy.id(), second.id());
        assertThat(oci.findDataset(sim.compartmentId(), "copy")).contains(copy);
        assertThat(copy.availabilityDomain()).isEqualTo(secondDomain);
        for (Dataset each : List.of(copy, second)) {
            assertThat(sim.volume(each.id()).kmsKeyId()).contains(KEY);
            assertThat(sim.volume(each.id()).tags())
                    .containsEntry("team", "vision")
                    .containsEntry("fanfleet-dataset", "2:sealed:" + each.id() + ":1/1:" + source.id());
        }
        List<String> nodes = sim.addInstances(
                9, InstanceSpec.builder().availabilityDomain(secondDomain).build());
        Multiattach.Builder share = cloud.share(oci, nodes).mountAt("/mnt/net").mountByHand(true);
        assertThatThrownBy(() -> oci.plan(share.dataset(source).build())).hasMessageContaining("oci.copy");
        Share applied = oci.apply(oci.plan(share.dataset(copy).build()));
        assertThat(applied.mountScript(nodes.get(8))).contains("fanfleet-dataset 1 " + source.id());
    }

    @Test
    void thePlanShowsStepsKeyAndCostAndChangesNothing() {
        sim.clearRequests();

        CopyPlan plan = oci.planCopy(
                far(source).name("<b>").oracleManagedKey(true).vpusPerGb(20).build());

        assertThat(plan.costPerMonth()).isEqualByComparingTo("59.5");
        assertThat(plan.toString()).isEqualTo("""
                Copy net to Simu:US-ASHBURN-AD-1 as <b>
                Back up 1 volume in Simu:PHX-AD-1
                Copy the backups to us-ashburn-1
                Restore 1 volume of 1000 GiB at 20 VPU/GB, with a key that Oracle manages, in place of the source's Vault key
                Delete the backups, and seal the copy
                Cost: $59.50 a month, and at most $0.034 an hour for the backups in each region. OCI may also bill the transfer between the regions""");
        assertThat(plan.toHtml()).contains("&lt;b&gt;").doesNotContain("as <b>");
        assertThat(cloud.changes()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void morePartsThanOciCopiesAtOnceReachAnotherRegionUnderTheKeyGiven(boolean limitsAnswer400) {
        Dataset striped = cloud.load(cloud.volume("striped", 1200, 12).kmsKeyId(KEY));
        sim.quirk(Quirk.LIMITS_ANSWER_400, limitsAnswer400);
        far.onBackupCreated(backup -> assertThat(backup.kmsKeyId()).contains(FAR_KEY));
        assertThatThrownBy(() -> oci.copy(far(striped).build()))
                .hasMessageContainingAll("kmsKeyId", "oracleManagedKey");

        Dataset copy = oci.copy(far(striped).kmsKeyId(FAR_KEY).build());

        assertThat(cloud.client(far).build().findDataset(sim.compartmentId(), "copy"))
                .contains(copy);
        assertThat(copy.parts()).isEqualTo(12);
        assertThat(far.volumes()).hasSize(12).allMatch(part -> part.kmsKeyId().equals(Optional.of(FAR_KEY)));
        assertThat(far.backups()).isEmpty();
        assertThat(sim.backups()).isEmpty();
        assertThatThrownBy(() -> oci.delete(copy)).hasMessageContaining("an OciStorage of that region");
        far.close();
    }

    @Test
    void theOtherRegionIsReachedOverHttpWithTheSameKey() {
        try (OciSimulator home = OciSimulator.start();
                OciSimulator other = home.addRegion(REGION);
                OciStorage client = OciStorage.builder()
                        .configFile(home.configFile())
                        .endpoint(home.endpoint())
                        .endpoint(REGION, other.endpoint())
                        .requestsPerSecond(1000)
                        .settleTime(Duration.ZERO)
                        .nodeShells(node -> command -> CommandResult.of(0, "1 5", ""))
                        .build()) {
            Loader loader = Loader.instance(home.addInstances(1).get(0));
            Dataset net = client.load(cloud.volume("net", 50, 1).build(), loader, Content.command("download"));

            Dataset copy = client.copy(far(net).name("net").build());

            assertThat(other.leftovers()).containsExactly(copy.id());
            assertThat(home.leftovers()).containsExactly(net.id());
            assertThat(client.findDataset(home.compartmentId(), "net")).contains(net);
        }
    }

    @Test
    void aCopyThatComesOutUnderOraclesKeyIsRemoved() {
        cloud.tap = call -> call.body()
                .replace(0, call.body().length(), call.body().toString().replace("kmsKeyId", "ignored"));

        assertThatThrownBy(() -> oci.copy(near(source).build()))
                .hasMessageContainingAll("key of Oracle", "Nothing of it is left");
        assertThat(sim.leftovers()).containsExactly(source.id());
    }

    @Test
    void aRefusalOrAFaultyStepLeavesNothing() {
        DatasetCopy copy = far(source).kmsKeyId(FAR_KEY).build();
        Map<String, Runnable> mishaps = Map.of(
                "VOLUME_BACKUP_COPY", () -> sim.inject(Fault.forbidden().on("CopyVolumeBackup")),
                "became FAULTY.", () -> far.inject(Fault.failed(Transition.COPY_BACKUP)),
                "read volume-backups", () -> far.inject(Fault.forbidden().on("CreateVolume")),
                "restored volume", () -> far.inject(Fault.failed(Transition.HYDRATE)));

        mishaps.forEach((words, mishap) -> {
            mishap.run();
            assertThatThrownBy(() -> oci.copy(copy))
                    .isInstanceOf(CopyFailedException.class)
                    .hasMessageContaining(words);
            assertThat(sim.leftovers()).containsExactly(source.id());
            assertThat(far.leftovers()).isEmpty();
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"resume", "cancel", "delete"})
    void atItsTimeLimitACopyStaysUnsealedAndSaysWhatIsBilled(String next) {
        sim.latency(Transition.HYDRATE, Duration.ofHours(4));
        DatasetCopy copy = near(source).timeLimit(Duration.ofHours(3)).build();

        assertThatThrownBy(() -> oci.copy(copy))
                .hasMessageContainingAll("the copy's timeLimit", "cancelCopy")
                .isInstanceOfSatisfying(
                        CopyFailedException.class,
                        e -> assertThat(sim.leftovers())
                                .hasSize(3)
                                .containsAll(e.leftovers())
                                .hasSize(e.leftovers().size() + 1));
        assertThat(oci.findDataset(sim.compartmentId(), "copy")).isEmpty();
        assertThat(oci.planCopy(copy).toString()).contains("Resume: 1 backup and 1 volume");
        assertThatThrownBy(
                        () -> oci.copy(copy.toBuilder().oracleManagedKey(true).build()))
                .hasMessageContaining("as it began");
        assertThatThrownBy(() -> cloud.load(cloud.volume("copy", 1000, 1))).hasMessageContaining("unfinished copy");

        switch (next) {
            case "resume" -> oci.copy(copy);
            case "delete" -> oci.delete(oci.dataset(sim.leftovers().get(2)));
            default -> oci.cancelCopy(copy);
        }
        assertThat(sim.backups()).isEmpty();
        oci.cancelCopy(copy);
        assertThat(sim.leftovers()).hasSize(next.equals("resume") ? 2 : 1);
        assertThat(sim.requests("CreateVolumeBackup")).hasSize(1);
    }

    @Test
    void aCopyWhoseSourceWasDeletedHalfWaySaysWhatIsBilled() {
        DatasetCopy copy = near(source).timeLimit(Duration.ofHours(1)).build();
        assertThatThrownBy(() -> oci.copy(copy)).isInstanceOf(CopyFailedException.class);
        cloud.sleep(Duration.ofHours(2));
        oci.delete(source);

        assertThatThrownBy(() -> oci.copy(copy)).hasMessageContainingAll("net was deleted", "billed", "cancelCopy");
        assertThat(oci.datasets(sim.compartmentId()).toString()).contains("of the unfinished copy copy");
        oci.cancelCopy(copy);
        assertThat(sim.leftovers()).isEmpty();
    }

    @Test
    void aCopyThatIsResumedFromAnotherCopyOfItsSourceLeavesNoBackup() {
        Dataset twin = oci.copy(near(source).name("twin").build());
        sim.latency(Transition.HYDRATE, Duration.ofHours(4));
        assertThatThrownBy(() ->
                        oci.copy(near(source).timeLimit(Duration.ofHours(3)).build()))
                .isInstanceOf(CopyFailedException.class);

        Dataset copy = oci.copy(near(twin).build());

        assertThat(sim.leftovers()).containsExactly(source.id(), twin.id(), copy.id());
    }

    @Test
    void twoCopiesOfOneDatasetTakeTurnsAndKeepToTheirOwnBackups() {
        cloud.together(
                () -> oci.copy(near(source).build()),
                () -> oci.copy(near(source)
                        .name("third")
                        .availabilityDomain(sim.availabilityDomains().get(2))
                        .build()));

        assertThat(sim.leftovers())
                .hasSize(3)
                .allMatch(id -> sim.volume(id).tags().get("fanfleet-dataset").contains("sealed"));
    }

    @Test
    void whatCannotWorkIsRefusedBeforeAnyBackup() {
        sim.clearRequests();

        assertThatThrownBy(() -> near(source)
                        .availabilityDomain(far.availabilityDomain())
                        .build())
                .hasMessageContaining("must be set");
        assertThatThrownBy(() -> near(source).region(REGION).build()).hasMessageContaining("must be unset");
        assertThatThrownBy(
                        () -> near(source).kmsKeyId(KEY).oracleManagedKey(true).build())
                .hasMessageContaining("must be off");
        assertThatThrownBy(() -> oci.copy(near(source).name("net").build())).isInstanceOf(DatasetExistsException.class);
        assertThatThrownBy(() -> oci.copy(near(oci.dataset(cloud.datasetId)).build()))
                .hasMessageContaining("made by hand");
        assertThatThrownBy(() -> oci.copy(far(source).region("eu-frankfurt-1").build()))
                .hasMessageContaining("endpoint(region, uri)");
        sim.capacityLimit(Size.gibibytes(999));
        assertThatThrownBy(() -> oci.copy(near(source).build())).hasMessageContaining("leave 999 GB");
        assertThat(cloud.changes()).isEmpty();
    }
}
