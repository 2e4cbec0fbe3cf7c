package dev.fanfleet.oci.storage.internal.cloud;

import static java.util.Objects.requireNonNullElse;

import com.oracle.bmc.core.model.AttachIScsiVolumeDetails;
import com.oracle.bmc.core.model.AttachParavirtualizedVolumeDetails;
import com.oracle.bmc.core.model.AttachVolumeDetails;
import com.oracle.bmc.core.model.CreateVnicDetails;
import com.oracle.bmc.core.model.CreateVolumeDetails;
import com.oracle.bmc.core.model.IScsiVolumeAttachment;
import com.oracle.bmc.core.model.InstanceAgentConfig;
import com.oracle.bmc.core.model.InstanceOptions;
import com.oracle.bmc.core.model.InstanceShapeConfig;
import com.oracle.bmc.core.model.InstanceSourceViaImageDetails;
import com.oracle.bmc.core.model.LaunchInstanceDetails;
import com.oracle.bmc.core.model.LaunchInstanceShapeConfigDetails;
import com.oracle.bmc.core.model.LaunchOptions;
import com.oracle.bmc.core.model.VolumeAttachment;
import com.oracle.bmc.core.model.VolumeBackup;
import com.oracle.bmc.core.model.VolumeSourceFromVolumeBackupDetails;
import com.oracle.bmc.core.model.VolumeSourceFromVolumeDetails;
import com.oracle.bmc.http.internal.BmcEnum;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Translates between the SDK's models, where any field may be null, and ours. */
final class SdkMapper {
    private static final long BALANCED_VPUS = 10;
    /** The longest that a copy takes, according to Oracle. Used where a reply lacks {@code isHydrated}. */
    private static final Duration LONGEST_COPY = Duration.ofMinutes(30);

    /** Oracle says only that restoring a backup takes minutes to hours. */
    private static final Duration LONGEST_RESTORE = Duration.ofHours(12);

    private SdkMapper() {}

    @SuppressWarnings("deprecation") // only the size in MB is promised to be there
    static Volume volume(com.oracle.bmc.core.model.Volume volume, Instant now) {
        Instant created = volume.getTimeCreated().toInstant();
        String backupId =
                volume.getSourceDetails() instanceof VolumeSourceFromVolumeBackupDetails from ? from.getId() : null;
        boolean surelyCopied = volume.getSourceDetails() == null
                || created.plus(backupId == null ? LONGEST_COPY : LONGEST_RESTORE)
                        .isBefore(now);
        return new Volume(
                volume.getId(),
                volume.getCompartmentId(),
                volume.getAvailabilityDomain(),
                requireNonNullElse(volume.getDisplayName(), volume.getId()),
                state(volume.getLifecycleState(), Volume.State.UNKNOWN),
                volume.getSizeInGBs() != null ? volume.getSizeInGBs() : volume.getSizeInMBs() / 1024,
                requireNonNullElse(volume.getVpusPerGB(), BALANCED_VPUS).intValue(),
                volume.getKmsKeyId(),
                volume.getSourceDetails() instanceof VolumeSourceFromVolumeDetails source ? source.getId() : null,
                backupId,
                requireNonNullElse(volume.getIsHydrated(), surelyCopied),
                volume.getClusterPlacementGroupId(),
                requireNonNullElse(volume.getFreeformTags(), Map.of()),
                requireNonNullElse(volume.getDefinedTags(), Map.of()),
                created);
    }

    static Backup backup(VolumeBackup backup) {
        return new Backup(
                backup.getId(),
                backup.getCompartmentId(),
                requireNonNullElse(backup.getDisplayName(), ""),
                word(backup.getLifecycleState(), "UNKNOWN"));
    }

    static Attachment attachment(VolumeAttachment attachment) {
        return new Attachment(
                attachment.getId(),
                attachment.getInstanceId(),
                attachment.getVolumeId(),
                attachment.getCompartmentId(),
                requireNonNullElse(attachment.getDisplayName(), ""),
                // A state that this release does not know is neither usable nor gone.
                state(attachment.getLifecycleState(), Attachment.State.ATTACHING),
                Boolean.TRUE.equals(attachment.getIsReadOnly()),
                Boolean.TRUE.equals(attachment.getIsShareable()),
                attachment.getDevice(),
                Boolean.TRUE.equals(attachment.getIsMultipath()),
                Boolean.TRUE.equals(attachment.getIsPvEncryptionInTransitEnabled()),
                attachment instanceof IScsiVolumeAttachment iscsi ? target(iscsi) : null,
                attachment.getTimeCreated().toInstant());
    }

    private static Attachment.Iscsi target(IScsiVolumeAttachment iscsi) {
        return new Attachment.Iscsi(
                requireNonNullElse(iscsi.getIqn(), ""),
                requireNonNullElse(iscsi.getIpv4(), ""),
                requireNonNullElse(iscsi.getPort(), 0),
                iscsi.getChapUsername(),
                iscsi.getChapSecret(),
                Boolean.TRUE.equals(iscsi.getIsAgentAutoIscsiLoginEnabled()),
                word(iscsi.getIscsiLoginState(), ""));
    }

    static Instance instance(com.oracle.bmc.core.model.Instance instance) {
        LaunchOptions options = instance.getLaunchOptions();
        return new Instance(
                instance.getId(),
                instance.getCompartmentId(),
                instance.getAvailabilityDomain(),
                requireNonNullElse(instance.getDisplayName(), instance.getId()),
                instance.getShape(),
                word(instance.getLifecycleState(), "UNKNOWN"),
                options == null || !Boolean.FALSE.equals(options.getIsConsistentVolumeNamingEnabled()),
                options != null && Boolean.TRUE.equals(options.getIsPvEncryptionInTransitEnabled()),
                requireNonNullElse(instance.getFreeformTags(), Map.of()),
                hardware(instance));
    }

    private static Instance.Hardware hardware(com.oracle.bmc.core.model.Instance instance) {
        Optional<InstanceShapeConfig> shape = Optional.ofNullable(instance.getShapeConfig());
        return new Instance.Hardware(
                shape.map(InstanceShapeConfig::getOcpus).stream()
                        .mapToDouble(Float::doubleValue)
                        .findAny(),
                shape.map(InstanceShapeConfig::getNetworkingBandwidthInGbps).stream()
                        .mapToDouble(Float::doubleValue)
                        .findAny(),
                Optional.ofNullable(instance.getAgentConfig()).flatMap(SdkMapper::blockVolumePlugin));
    }

    private static Optional<Boolean> blockVolumePlugin(InstanceAgentConfig agent) {
        if (Boolean.TRUE.equals(agent.getAreAllPluginsDisabled())) {
            return Optional.of(false);
        }
        return Stream.ofNullable(agent.getPluginsConfig())
                .flatMap(List::stream)
                .filter(plugin -> "Block Volume Management".equals(plugin.getName()))
                .map(plugin -> word(plugin.getDesiredState(), "").equals("ENABLED"))
                .findAny();
    }

    static CreateVolumeDetails details(NewVolume volume) {
        var details = CreateVolumeDetails.builder()
                .compartmentId(volume.compartmentId())
                .availabilityDomain(volume.availabilityDomain())
                .displayName(volume.name())
                .sizeInGBs(volume.sizeGb())
                .vpusPerGB((long) volume.vpusPerGb())
                .freeformTags(volume.tags())
                .definedTags(volume.definedTags());
        Optional.ofNullable(volume.kmsKeyId()).ifPresent(details::kmsKeyId);
        Optional.ofNullable(volume.placementGroupId()).ifPresent(details::clusterPlacementGroupId);
        Optional.ofNullable(volume.sourceId())
                .map(id -> volume.restores()
                        ? VolumeSourceFromVolumeBackupDetails.builder().id(id).build()
                        : VolumeSourceFromVolumeDetails.builder().id(id).build())
                .ifPresent(details::sourceDetails);
        return details.build();
    }

    static AttachVolumeDetails details(NewAttachment attachment) {
        Optional<String> device = Optional.ofNullable(attachment.device());
        if (attachment.iscsi()) {
            var details = AttachIScsiVolumeDetails.builder()
                    .instanceId(attachment.instanceId())
                    .volumeId(attachment.volumeId())
                    .displayName(attachment.name())
                    .isReadOnly(attachment.readOnly())
                    .isShareable(attachment.readOnly())
                    .useChap(attachment.chap())
                    .isAgentAutoIscsiLoginEnabled(attachment.agentLogin());
            device.ifPresent(details::device);
            return details.build();
        }
        var details = AttachParavirtualizedVolumeDetails.builder()
                .instanceId(attachment.instanceId())
                .volumeId(attachment.volumeId())
                .displayName(attachment.name())
                .isReadOnly(attachment.readOnly())
                .isShareable(attachment.readOnly())
                .isPvEncryptionInTransitEnabled(attachment.encryptInTransit());
        device.ifPresent(details::device);
        return details.build();
    }

    static LaunchInstanceDetails details(NewInstance instance) {
        // The VNIC is a resource of its own, so a tag default can demand a value for it too.
        var network = CreateVnicDetails.builder()
                .subnetId(instance.subnetId())
                .nsgIds(instance.securityGroupIds())
                .definedTags(instance.definedTags());
        Optional.ofNullable(instance.publicIp()).ifPresent(network::assignPublicIp);
        var details = LaunchInstanceDetails.builder()
                .compartmentId(instance.compartmentId())
                .availabilityDomain(instance.availabilityDomain())
                .displayName(instance.name())
                .shape(instance.shape())
                .sourceDetails(InstanceSourceViaImageDetails.builder()
                        .imageId(instance.imageId())
                        .build())
                .createVnicDetails(network.build())
                .metadata(instance.metadata())
                .instanceOptions(InstanceOptions.builder()
                        .areLegacyImdsEndpointsDisabled(!instance.legacyMetadataEndpoints())
                        .build())
                .freeformTags(instance.tags())
                .definedTags(instance.definedTags());
        if (instance.ocpus() != null) {
            var shape = LaunchInstanceShapeConfigDetails.builder().ocpus(instance.ocpus());
            Optional.ofNullable(instance.memoryGb()).ifPresent(shape::memoryInGBs);
            details.shapeConfig(shape.build());
        }
        return details.build();
    }

    private static String word(@Nullable BmcEnum value, String otherwise) {
        return value == null ? otherwise : requireNonNullElse(value.getValue(), otherwise);
    }

    private static <E extends Enum<E>> E state(@Nullable BmcEnum value, E otherwise) {
        String word = word(value, "");
        return EnumSet.allOf(otherwise.getDeclaringClass()).stream()
                .filter(state -> state.name().equals(word))
                .findFirst()
                .orElse(otherwise);
    }
}
