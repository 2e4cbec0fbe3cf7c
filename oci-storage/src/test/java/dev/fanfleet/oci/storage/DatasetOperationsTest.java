package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.CommandTimeoutException;
import dev.fanfleet.core.Event;
import dev.fanfleet.core.HostUnreachableException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.Size;
import dev.fanfleet.testkit.Fault;
import dev.fanfleet.testkit.InstanceSpec;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.Quirk;
import dev.fanfleet.testkit.ScriptedShell;
import dev.fanfleet.testkit.SimulatedAttachment;
import dev.fanfleet.testkit.SimulatedRequest;
import dev.fanfleet.testkit.Transition;
import dev.fanfleet.testkit.VolumeSpec;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a load does in the cloud. The loader's scripts are answered here, and run in {@link LoadLabTest}. */
class DatasetOperationsTest {
    private static final Content CONTENT = Content.command("download");
    private static final Loader VM = Loader.temporary()
            .image("ocid1.image.oc1.phx.a")
            .subnet("ocid1.subnet.oc1.phx.a")
            .sshPublicKey("ssh-ed25519 AAAA test\n")
            .build();

    private final OciSimulator cloud = OciSimulator.start();
    private final List<String> steps = new ArrayList<>();
    private final List<Event> events = new ArrayList<>();
    private final Map<String, Command> commands = new HashMap<>();
    private final Map<String, Runnable> mishaps = new HashMap<>();
    private final OciStorage oci = OciStorage.builder()
            .configFile(cloud.configFile())
            .endpoint(cloud.endpoint())
            .requestsPerSecond(1000)
            .settleTime(Duration.ZERO)
            .listener(events::add)
            .nodeShells(node -> ScriptedShell.named(node.name()).on("", command -> {
                String step =
                        command.arguments().size() > 2 ? command.arguments().get(2) : command.program();
                steps.add(step);
                commands.put(step, command);
                Runnable mishap = mishaps.remove(step);
                if (mishap != null) {
                    mishap.run();
                }
                return CommandResult.of(0, "1 5", "");
            }))
            .build();
    private final DatasetVolume volume = DatasetVolume.builder()
            .name("imagenet")
            .compartment(cloud.compartmentId())
            .availabilityDomain(cloud.availabilityDomain())
            .size(Size.gibibytes(50))
            .putTag("team", "vision")
            .build();

    @AfterEach
    void close() {
        oci.close();
        cloud.close();
    }

    @Test
    void sealsOnlyAfterUnmountAndDetachAndThenRefusesTheName() {
        Loader loader = Loader.instance(cloud.addInstance(InstanceSpec.builder()
                .shape("VM.Standard.E4.Flex")
                .encryptionInTransit(true)
                .build()));
        List<SimulatedAttachment> writers = new ArrayList<>();
        cloud.latency(Transition.DETACH, Duration.ofMillis(300))
                .onAttached(writers::add)
                .onDetached(left -> steps.add(
                        "detached " + cloud.volume(left.volumeId()).tags().get("fanfleet-dataset")));
        Dataset dataset = oci.load(volume, loader, CONTENT);

        assertThat(steps).endsWith("download", "fanfleet-finish", "fanfleet-unmount", "detached 1:loading");
        assertThat(writers).singleElement().matches(SimulatedAttachment::encryptedInTransit);
        assertThat(cloud.volume(dataset.id()).tags())
                .isEqualTo(Map.of(
                        "team", "vision",
                        "fanfleet-dataset", "1:sealed:" + dataset.id(),
                        "fanfleet-dataset-name", "imagenet"));
        assertThat(oci.findDataset(cloud.compartmentId(), "imagenet")).contains(dataset);

        cloud.clearRequests();
        assertThatThrownBy(() -> oci.load(volume, loader, CONTENT))
                .isInstanceOf(DatasetExistsException.class)
                .hasMessageContaining(dataset.id());
        assertThat(cloud.requests()).noneMatch(SimulatedRequest::changing);
    }

    @Test
    void theVolumeHasTheSizePerformanceAndKeyThatWereAskedFor() {
        String key = "ocid1.key.oc1.phx.vault.abc";
        DatasetVolume wanted = volume.toBuilder()
                .size(Size.gibibytes(70))
                .vpusPerGb(20)
                .kmsKeyId(key)
                .build();

        assertThat(cloud.volume(oci.load(wanted, VM, CONTENT).id())).satisfies(made -> {
            assertThat(made.size()).isEqualTo(Size.gibibytes(70));
            assertThat(made.vpusPerGb()).isEqualTo(20);
            assertThat(made.kmsKeyId()).contains(key);
        });
    }

    @Test
    void theVmIsAwaitedAndTerminatedOnFailureInterruptAndSuccess() {
        cloud.quirk(Quirk.DEAD_RECORDS_VANISH, true)
                .inject(Fault.lostReply().on("LaunchInstance").times(1));
        mishaps.put("true", DatasetOperationsTest::loseContact);
        mishaps.put("download", DatasetOperationsTest::loseContact);
        assertThatThrownBy(() -> oci.load(volume, VM, CONTENT))
                .isInstanceOfSatisfying(
                        LoadFailedException.class,
                        e -> assertThat(e.datasetId())
                                .isEqualTo(cloud.volumes().get(0).id()))
                .hasCauseInstanceOf(HostUnreachableException.class);
        assertThat(steps).startsWith("true", "true", "fanfleet-open");
        assertThat(cloud.instances()).isEmpty();
        assertThat(oci.findDataset(cloud.compartmentId(), "imagenet")).isEmpty();

        mishaps.put("download", () -> {
            Thread.currentThread().interrupt();
            throw new OperationInterruptedException("Stop", null);
        });
        assertThatThrownBy(() -> oci.load(volume, VM, CONTENT)).isInstanceOf(OperationInterruptedException.class);
        assertThat(Thread.interrupted()).isTrue();
        assertThat(cloud.instances()).isEmpty();

        oci.load(volume, VM, CONTENT);
        assertThat(cloud.instances()).isEmpty();
        assertThat(cloud.volumes()).hasSize(1);
    }

    @Test
    void aVmThatOutlivedItsLoadIsNamedAndGoesWithTheDataset() {
        cloud.inject(Fault.forbidden().on("TerminateInstance").always());
        assertThatThrownBy(() -> oci.load(volume, VM, CONTENT)).hasMessageContaining("is still billed");
        assertThat(cloud.instances()).hasSize(1);
        Dataset unfinished = oci.dataset(cloud.volumes().get(0).id());
        assertThatThrownBy(() -> oci.revise(unfinished, renamed("v2"), VM, CONTENT))
                .hasMessageContaining("not sealed");
        assertThatThrownBy(() -> oci.load(volume.toBuilder().vpusPerGb(20).build(), VM, CONTENT))
                .hasMessageContaining("began with the vpusPerGb 10, not 20");

        cloud.clearFaults();
        oci.delete(unfinished);
        oci.delete(unfinished);
        assertThat(cloud.leftovers()).isEmpty();
    }

    @Test
    void refusesBeforeAnythingIsCreated(@TempDir Path data) throws IOException {
        try (RandomAccessFile sparse = new RandomAccessFile(data.resolve("huge").toFile(), "rw")) {
            sparse.setLength(Size.gibibytes(51).toBytes());
        }
        assertThatThrownBy(() -> oci.load(volume, VM, Content.directory(data)))
                .hasMessageContainingAll("51 GiB", "50 GiB");
        assertThatThrownBy(() -> oci.load(volume, VM, Content.directory(data.resolve("typo"))))
                .hasMessageContaining("must be a directory");
        String stopped = cloud.addInstances(1).get(0);
        cloud.stopInstance(stopped);
        assertThatThrownBy(() -> oci.load(volume, Loader.instance(stopped), CONTENT))
                .hasMessageContaining("STOPPED");
        assertThat(cloud.volumes()).isEmpty();
    }

    @Test
    void refusesWhatOciWould() {
        List<DatasetVolume.Builder> bad = List.of(
                volume.toBuilder().size(Size.gibibytes(49)),
                volume.toBuilder().size(Size.gibibytes(32_769)),
                volume.toBuilder().size(Size.mebibytes(51_201)),
                volume.toBuilder().vpusPerGb(15),
                volume.toBuilder().vpusPerGb(130),
                volume.toBuilder().availabilityDomain("PHX-AD-1"),
                volume.toBuilder().kmsKeyId("ocid1.vault.oc1.phx.a"),
                volume.toBuilder().putTag("a.b", "c"),
                volume.toBuilder().putTag("Fanfleet-dataset", "c"));
        bad.forEach(builder -> assertThatThrownBy(builder::build).isInstanceOf(InvalidValueException.class));
    }

    @Test
    void aSharedDatasetIsNotDeletedAndOneBeingWrittenIsNotRevised() {
        Dataset dataset = oci.dataset(
                cloud.addVolume(VolumeSpec.builder().size(Size.gibibytes(50)).build()));
        String writer = cloud.addWriter(dataset.id(), cloud.addInstances(1).get(0));
        assertThatThrownBy(() -> oci.revise(dataset, volume, VM, CONTENT)).hasMessageContaining(writer);
        assertThatThrownBy(() -> oci.delete(dataset)).hasMessageContaining("while it is shared");
        assertThat(cloud.requests("DeleteVolume")).isEmpty();

        cloud.detach(writer);
        Dataset revision = oci.revise(dataset, volume, VM, CONTENT);
        assertThat(cloud.volume(revision.id()).sourceId()).contains(dataset.id());
        oci.delete(dataset);
        assertThat(cloud.volume(dataset.id()).state()).isEqualTo("TERMINATED");
    }

    @Test
    void saysSoWhenAFastVolumeGetsASinglePath() {
        String loader =
                cloud.addInstance(InstanceSpec.builder().multipath(false).build());
        oci.load(volume.toBuilder().vpusPerGb(30).build(), Loader.instance(loader), CONTENT);
        assertThat(events)
                .filteredOn(event -> event.kind() == Event.Kind.WARNING)
                .singleElement()
                .asString()
                .contains("a single path");
    }

    @Test
    void aCommandHasTheTimeLimitOfItsContentAndNoOther() {
        Command download =
                Command.builder("download").putEnvironment("TOKEN", "s3cret").build();
        oci.load(volume, VM, Content.command(download));
        assertThat(commands.get("download").timeLimit()).isEqualTo(Duration.ofHours(24));
        assertThat(commands.get("download").environment()).containsEntry("TOKEN", "s3cret");

        mishaps.put("download", () -> {
            throw new CommandTimeoutException("vm", commands.get("download"));
        });
        Content hurried = Content.command(download).withTimeLimit(Duration.ofMinutes(7));
        assertThatThrownBy(() -> oci.load(renamed("v2"), VM, hurried))
                .isInstanceOf(LoadFailedException.class)
                .hasMessageContainingAll("7 min", "withTimeLimit")
                .hasMessageNotContaining("s3cret");

        Command limited = download.toBuilder().timeLimit(Duration.ofHours(2)).build();
        assertThatThrownBy(() -> Content.command(limited))
                .isInstanceOf(InvalidValueException.class)
                .hasMessageContaining("withTimeLimit");
    }

    @Test
    void aRefusedSealIsAFailedLoadThatResumes() {
        cloud.inject(Fault.forbidden().on("UpdateVolume").always());
        assertThatThrownBy(() -> oci.load(volume, VM, CONTENT))
                .isInstanceOf(LoadFailedException.class)
                .hasCauseInstanceOf(OciException.class);
        cloud.clearFaults();
        assertThat(cloud.leftovers()).isEqualTo(List.of(cloud.volumes().get(0).id()));
        assertThat(oci.load(volume, VM, CONTENT).id())
                .isEqualTo(cloud.volumes().get(0).id());
    }

    @Test
    void aDatasetThatIsSealedWhileALoadPreparesIsNotReopened() {
        VirtualCloud virtual = new VirtualCloud(1);
        DatasetVolume wanted = in(virtual);
        Loader loader = Loader.instance(virtual.sim.addInstances(1).get(0));
        try (OciStorage first = answering(virtual);
                OciStorage second = answering(virtual)) {
            virtual.sim.inject(Fault.forbidden().on("AttachVolume").times(1));
            assertThatThrownBy(() -> first.load(wanted, loader, CONTENT)).isInstanceOf(LoadFailedException.class);
            // The loader is looked up after the name.
            virtual.tap = call -> {
                if (call.toString().contains("/instances/")) {
                    virtual.tap = later -> {};
                    first.load(wanted, loader, CONTENT);
                    virtual.sim.clearRequests();
                }
            };
            assertThatThrownBy(() -> second.load(wanted, loader, CONTENT)).isInstanceOf(DatasetExistsException.class);
        }
        assertThat(virtual.changes()).isEmpty();
    }

    @Test
    void deletingASourceWaitsUntilItsRevisionIsCopied() {
        VirtualCloud virtual = new VirtualCloud(1);
        virtual.sim.latency(Transition.HYDRATE, Duration.ofMinutes(25));
        try (OciStorage slow = answering(virtual)) {
            Dataset source = slow.dataset(virtual.datasetId);
            Dataset revision = slow.revise(source, in(virtual), VM, CONTENT);
            assertThat(virtual.sim.volume(revision.id()).hydrated()).isFalse();
            slow.delete(source);
        }
        assertThat(virtual.sim.volume(virtual.datasetId).state()).isEqualTo("TERMINATED");
        assertThat(virtual.sim.requests("DeleteVolume")).hasSize(1);
    }

    private DatasetVolume in(VirtualCloud virtual) {
        return volume.toBuilder()
                .compartment(virtual.sim.compartmentId())
                .availabilityDomain(virtual.sim.availabilityDomain())
                .size(Size.gibibytes(1000))
                .build();
    }

    private static OciStorage answering(VirtualCloud virtual) {
        return virtual.client()
                .nodeShells(node -> command -> CommandResult.of(0, "1 5", ""))
                .build();
    }

    private DatasetVolume renamed(String name) {
        return volume.toBuilder().name(name).build();
    }

    private static void loseContact() {
        throw new HostUnreachableException("vm", "connection refused");
    }
}
