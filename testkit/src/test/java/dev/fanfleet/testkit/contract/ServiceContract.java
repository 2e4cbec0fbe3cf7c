package dev.fanfleet.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.oracle.bmc.core.model.Device;
import com.oracle.bmc.core.model.IScsiVolumeAttachment;
import com.oracle.bmc.core.model.Instance;
import com.oracle.bmc.core.model.UpdateVolumeDetails;
import com.oracle.bmc.core.model.Vnic;
import com.oracle.bmc.core.model.VnicAttachment;
import com.oracle.bmc.core.model.Volume;
import com.oracle.bmc.core.model.VolumeAttachment;
import com.oracle.bmc.core.model.VolumeBackup;
import com.oracle.bmc.core.model.VolumeSourceDetails;
import com.oracle.bmc.core.model.VolumeSourceFromVolumeBackupDetails;
import com.oracle.bmc.core.model.VolumeSourceFromVolumeDetails;
import com.oracle.bmc.core.requests.AttachVolumeRequest;
import com.oracle.bmc.core.requests.GetVnicRequest;
import com.oracle.bmc.core.requests.GetVolumeRequest;
import com.oracle.bmc.core.requests.ListInstanceDevicesRequest;
import com.oracle.bmc.core.requests.ListVnicAttachmentsRequest;
import com.oracle.bmc.core.requests.ListVolumesRequest;
import com.oracle.bmc.core.requests.UpdateVolumeRequest;
import com.oracle.bmc.model.BmcException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The rules of the service that Fanfleet depends on, through the real SDK. The simulator and a tenancy must both pass. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ServiceContract {
    private Target target;
    private Clients sdk;
    private Scratch scratch;
    private Thread cleanUpOnExit;
    private Instance first;
    private Instance second;

    abstract Target target();

    @BeforeAll
    final void connect() {
        target = target();
        sdk = target.connect();
    }

    @BeforeEach
    final void begin() {
        scratch = new Scratch(target, sdk);
        cleanUpOnExit = new Thread(scratch::close);
        Runtime.getRuntime().addShutdownHook(cleanUpOnExit);
        first = scratch.nodes.get(0);
        second = scratch.nodes.get(1);
    }

    @AfterEach
    final void cleanUp() {
        if (scratch != null) {
            try {
                scratch.close();
            } finally {
                Runtime.getRuntime().removeShutdownHook(cleanUpOnExit);
            }
        }
    }

    @AfterAll
    final void disconnect() {
        if (sdk != null) {
            sdk.close();
        }
    }

    @Test
    void aVolumeKeepsItsSizePerformanceAndTags() {
        Map<String, String> tags = Map.of("fanfleet-check", "x".repeat(256));

        Volume volume = scratch.awaitAvailable(
                scratch.create(scratch.blank().sizeInGBs(51L).vpusPerGB(10L).freeformTags(tags)));

        assertThat(volume.getSizeInGBs()).isEqualTo(51);
        assertThat(volume.getVpusPerGB()).isEqualTo(10);
        assertThat(volume.getFreeformTags()).isEqualTo(tags);
    }

    @Test
    void tooSmallAVolumeAndTagsBeyondTheLimitsAreRefused() {
        Map<String, String> eleven =
                IntStream.range(0, 11).boxed().collect(Collectors.toMap(i -> "key" + i, i -> "value"));

        assertRefused(400, () -> scratch.create(scratch.blank().sizeInGBs(49L)));
        assertRefused(400, () -> scratch.create(scratch.blank().freeformTags(eleven)));
        assertRefused(400, () -> scratch.create(scratch.blank().freeformTags(Map.of("with.period", "value"))));
    }

    @Test
    void aRetryTokenMakesACreationHappenOnce() {
        String token = UUID.randomUUID().toString();
        String volume = scratch.create(scratch.blank(), token);
        assertThat(scratch.create(scratch.blank(), token)).isEqualTo(volume);
        scratch.awaitAvailable(volume);

        AttachVolumeRequest request = scratch.attaching(volume, first, true, null);
        String attachment = scratch.attach(request).getId();
        assertThat(scratch.attach(request).getId()).isEqualTo(attachment);
    }

    @Test
    void anUpdateWithAStaleEtagIsRefused() {
        String id = scratch.availableVolume();
        String etag = sdk.storage()
                .getVolume(GetVolumeRequest.builder().volumeId(id).build())
                .getEtag();
        Consumer<String> tag = value -> sdk.storage()
                .updateVolume(UpdateVolumeRequest.builder()
                        .volumeId(id)
                        .ifMatch(etag)
                        .updateVolumeDetails(UpdateVolumeDetails.builder()
                                .freeformTags(Map.of("state", value))
                                .build())
                        .build());

        tag.accept("first");
        scratch.awaitAvailable(id);

        assertRefused(412, () -> tag.accept("second"));
        assertThat(scratch.volume(id).getFreeformTags()).containsEntry("state", "first");
    }

    @Test
    void readersShareAVolumeOnTheDevicePathsThatTheyAskFor() {
        String volume = scratch.availableVolume();
        for (Instance node : scratch.nodes) {
            String device = freeDevices(node).get(0);

            VolumeAttachment attachment = scratch.attach(scratch.attaching(volume, node, true, device));

            assertThat(attachment.getDevice()).isEqualTo(device).startsWith("/dev/oracleoci/oraclevd");
            assertThat(attachment.getIsReadOnly()).isTrue();
            assertThat(attachment.getDisplayName()).isEqualTo(scratch.name);
            assertThat(attachment.getCompartmentId()).isEqualTo(node.getCompartmentId());
            assertThat(freeDevices(node)).doesNotContain(device);
            if (attachment instanceof IScsiVolumeAttachment iscsi) {
                assertThat(iscsi.getIqn()).startsWith("iqn.");
                assertThat(iscsi.getIpv4()).isNotEmpty();
                assertThat(iscsi.getPort()).isPositive();
            }
        }
        scratch.await(
                "both attachments to be listed",
                () -> scratch.attachmentsOf(volume).size() == 2);
    }

    @Test
    void aMalformedDevicePathIsRefused() {
        String volume = scratch.availableVolume();

        assertRefused(400, () -> scratch.attach(scratch.attaching(volume, first, true, "dev/oracleoci/oraclevdp")));
    }

    @Test
    void aWriterAndAReaderExcludeEachOther() {
        String volume = scratch.availableVolume();
        String writer =
                scratch.attach(scratch.attaching(volume, first, false, null)).getId();
        assertRefused(409, () -> scratch.attach(scratch.attaching(volume, second, true, null)));

        scratch.detach(writer);
        scratch.attach(scratch.attaching(volume, second, true, null));
        assertRefused(409, () -> scratch.attach(scratch.attaching(volume, first, false, null)));
    }

    @Test
    void aVolumeCanBeDeletedOnlyOnceItIsDetached() {
        String volume = scratch.availableVolume();
        String attachment =
                scratch.attach(scratch.attaching(volume, first, true, null)).getId();
        assertRefused(409, () -> scratch.delete(volume));

        scratch.detach(attachment);
        scratch.delete(volume);

        scratch.await(
                "the deletion", () -> scratch.volume(volume).getLifecycleState() == Volume.LifecycleState.Terminated);
    }

    @Test
    void aDetachedVolumeFeedsTenClonesAtOnce() {
        String source = scratch.availableVolume();
        Map<String, String> tags = Map.of("fanfleet-check", "clone");

        List<String> clones = Stream.generate(
                        () -> scratch.create(scratch.cloneOf(source).freeformTags(tags)))
                .limit(10)
                .toList();

        for (String id : clones) {
            Volume clone = scratch.awaitAvailable(id);
            assertThat(((VolumeSourceFromVolumeDetails) clone.getSourceDetails()).getId())
                    .isEqualTo(source);
            assertThat(clone.getFreeformTags()).isEqualTo(tags);
            assertThat(clone.getVpusPerGB()).isZero();
        }
    }

    @Test
    void anAttachedVolumeFeedsACloneWhichFeedsTheNextOnceHydrated() {
        String source = scratch.availableVolume();
        scratch.attach(scratch.attaching(source, first, true, null));

        String child = scratch.create(scratch.cloneOf(source));
        scratch.await(
                child + " to be hydrated",
                () -> Boolean.TRUE.equals(scratch.awaitAvailable(child).getIsHydrated()));
        String grandchild =
                scratch.awaitAvailable(scratch.create(scratch.cloneOf(child))).getId();

        assertThat(scratch.attach(scratch.attaching(grandchild, second, true, null))
                        .getVolumeId())
                .isEqualTo(grandchild);
    }

    @Test
    void aListComesInPages() {
        Set<String> made = Stream.generate(scratch::availableVolume).limit(2).collect(Collectors.toSet());
        ListVolumesRequest request = scratch.ownVolumes().limit(1).build();

        scratch.await("both volumes to be listed", () -> {
            Set<String> listed = new HashSet<>();
            for (var page : sdk.storage().getPaginators().listVolumesResponseIterator(request)) {
                assertThat(page.getItems()).hasSizeLessThanOrEqualTo(1);
                page.getItems().forEach(volume -> listed.add(volume.getId()));
            }
            return listed.equals(made);
        });
    }

    @Test
    void aBackupIsMadeOnceIsListedByItsNameAndTakesItsVolumesTags() {
        Map<String, String> tags = Map.of("state", "old");
        String volume = scratch.awaitAvailable(scratch.create(scratch.blank().freeformTags(tags)))
                .getId();
        String token = UUID.randomUUID().toString();

        String id = scratch.backUp(volume, token);

        assertThat(scratch.backUp(volume, token)).isEqualTo(id);
        VolumeBackup backup = scratch.awaitBackup(id, VolumeBackup.LifecycleState.Available);
        assertThat(backup.getCompartmentId()).isEqualTo(target.compartmentId());
        assertThat(backup.getFreeformTags()).isEqualTo(tags);
        assertThat(scratch.ownBackups()).extracting(VolumeBackup::getId).containsExactly(id);
    }

    @Test
    void aRestoredVolumeTakesTheTagsThatItIsGivenAndOutlivesItsBackup() {
        String source = scratch.awaitAvailable(
                        scratch.create(scratch.blank().sizeInGBs(51L).freeformTags(Map.of("state", "old"))))
                .getId();
        String backup = scratch.backUp(source, UUID.randomUUID().toString());
        scratch.awaitBackup(backup, VolumeBackup.LifecycleState.Available);
        VolumeSourceDetails from =
                VolumeSourceFromVolumeBackupDetails.builder().id(backup).build();
        assertRefused(400, () -> scratch.create(scratch.blank().sourceDetails(from)));

        String id = scratch.create(
                scratch.blank().sourceDetails(from).sizeInGBs(51L).freeformTags(Map.of("state", "new")));

        assertThat(scratch.volume(id).getFreeformTags()).isEqualTo(Map.of("state", "new"));
        scratch.await(
                id + " to be hydrated",
                () -> Boolean.TRUE.equals(scratch.volume(id).getIsHydrated()));
        scratch.deleteBackup(backup);
        scratch.awaitBackup(backup, VolumeBackup.LifecycleState.Terminated);
        assertThat(scratch.volume(id).getLifecycleState()).isEqualTo(Volume.LifecycleState.Available);
        assertThat(scratch.volume(id).getSourceDetails()).isEqualTo(from);
    }

    @Test
    void anIdOfTheWrongKindIsNotFound() {
        String volume = scratch.availableVolume();

        assertRefused(404, () -> scratch.detach(volume));
    }

    @Test
    void anInstanceHasOnePrimaryVnicWithAnAddress() {
        List<Vnic> vnics = sdk
                .compute()
                .listVnicAttachments(ListVnicAttachmentsRequest.builder()
                        .compartmentId(first.getCompartmentId())
                        .instanceId(first.getId())
                        .build())
                .getItems()
                .stream()
                .filter(attachment -> attachment.getLifecycleState() == VnicAttachment.LifecycleState.Attached)
                .map(attachment -> sdk.network()
                        .getVnic(GetVnicRequest.builder()
                                .vnicId(attachment.getVnicId())
                                .build())
                        .getVnic())
                .toList();

        assertThat(vnics)
                .filteredOn(Vnic::getIsPrimary)
                .singleElement()
                .satisfies(vnic -> assertThat(vnic.getPrivateIp()).isNotEmpty());
    }

    private List<String> freeDevices(Instance node) {
        return sdk
                .compute()
                .listInstanceDevices(ListInstanceDevicesRequest.builder()
                        .instanceId(node.getId())
                        .isAvailable(true)
                        .build())
                .getItems()
                .stream()
                .map(Device::getName)
                .toList();
    }

    private static void assertRefused(int status, ThrowingCallable call) {
        assertThatThrownBy(call).isInstanceOfSatisfying(BmcException.class, e -> {
            assertThat(e.getStatusCode()).isEqualTo(status);
            assertThat(e.getOpcRequestId()).isNotEmpty();
        });
    }
}
