package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.Quirk;
import dev.fanfleet.testkit.internal.wire.ServiceError;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The service's rules for accepting an attach request. */
record AttachRules(CloudModel cloud, VolumeModel volume, InstanceModel instance, AttachOptions options) {
    static final int VOLUMES_PER_INSTANCE = 32;
    static final List<String> DEVICE_PATHS = Stream.concat(
                    "bcdefghijklmnopqrstuvwxyz".chars().mapToObj(Character::toString),
                    Stream.of("aa", "ab", "ac", "ad", "ae", "af", "ag"))
            .map(suffix -> "/dev/oracleoci/oraclevd" + suffix)
            .toList();

    private static final int PARAVIRTUALIZED_PER_FLEX_VM = 16;
    private static final int INSTANCES_PER_VOLUME = 32;
    private static final int INSTANCES_PER_ULTRA_VOLUME = 25;
    private static final Set<String> ENCRYPTING_BARE_METAL =
            Set.of("BM.Standard.E3.128", "BM.Standard.E4.128", "BM.DenseIO.E4.128");

    void check() {
        if (!volume.domain.equals(instance.domain)) {
            throw ServiceError.invalid("The volume is in " + volume.domain + " and the instance in " + instance.domain);
        }
        checkType();
        options.device().ifPresent(this::checkDevicePath);
        volume.requireState("AVAILABLE");
        instance.requireState("RUNNING");
        checkVolume(volume.liveAttachments());
        checkInstance(instance.liveAttachments());
    }

    private void checkType() {
        if (instance.isBareMetal() && !options.isIscsi()) {
            throw ServiceError.invalid("Bare metal instances support only iSCSI attachments");
        }
        if (!instance.isBareMetal() && options.isIscsi() && instance.spec.encryptionInTransit()) {
            throw ServiceError.invalid("An instance with encryption in transit needs a paravirtualized attachment");
        }
        if (options.paravirtualizedEncryption() && !instance.spec.encryptionInTransit()) {
            throw ServiceError.invalid("Instance " + instance.id + " was not launched with encryption in transit");
        }
        if (options.bareMetalEncryption() && !ENCRYPTING_BARE_METAL.contains(instance.spec.shape())) {
            throw ServiceError.invalid("Shape " + instance.spec.shape() + " does not support encryption in transit");
        }
    }

    private void checkDevicePath(String device) {
        if (!DEVICE_PATHS.contains(device)) {
            throw ServiceError.invalid("Invalid device path " + device);
        }
        if (!instance.spec.consistentDevicePaths()) {
            throw ServiceError.invalid("The image of " + instance.id + " does not support consistent device paths");
        }
    }

    private void checkVolume(List<AttachmentModel> holders) {
        for (AttachmentModel holder : holders) {
            if (holder.instance.equals(instance)) {
                throw ServiceError.conflict("Volume " + volume.id + " is already attached to " + instance.id);
            }
            if (!holder.options.shareable() || !options.shareable()) {
                throw ServiceError.conflict(
                        "Volume " + volume.id + " is attached, and every attachment must be shareable");
            }
            if (holder.options.readOnly() != options.readOnly()) {
                throw ServiceError.conflict(
                        "Volume " + volume.id + " cannot be attached both read-only and read/write");
            }
            if (cloud.has(Quirk.ONE_ATTACH_PER_VOLUME_AT_A_TIME) && holder.is("ATTACHING")) {
                throw ServiceError.conflict("Volume " + volume.id + " is being attached to another instance");
            }
        }
        int most = volume.isUltraHighPerformance() ? INSTANCES_PER_ULTRA_VOLUME : INSTANCES_PER_VOLUME;
        if (holders.size() >= most) {
            throw cloud.overLimit("Volume " + volume.id + " is attached to the maximum of " + most + " instances");
        }
        if (cloud.has(Quirk.NO_ATTACH_WHILE_BEING_CLONED)
                && !volume.hydratingClones().isEmpty()) {
            throw ServiceError.conflict("Volume " + volume.id + " is being cloned");
        }
    }

    private void checkInstance(List<AttachmentModel> held) {
        requireIdle(cloud, instance);
        if (held.size() >= VOLUMES_PER_INSTANCE) {
            throw cloud.overLimit("Instance " + instance.id + " has the maximum of 32 volumes");
        }
        if (!options.isIscsi()
                && instance.spec.shape().endsWith(".Flex")
                && held.stream().filter(other -> !other.options.isIscsi()).count() >= PARAVIRTUALIZED_PER_FLEX_VM) {
            throw cloud.overLimit("Instance " + instance.id + " has the maximum of 16 paravirtualized volumes");
        }
        if (options.device().isPresent()
                && held.stream().anyMatch(other -> other.options.device().equals(options.device()))) {
            throw ServiceError.conflict("Device " + options.device().get() + " is in use on " + instance.id);
        }
    }

    static void requireIdle(CloudModel cloud, InstanceModel instance) {
        if (cloud.has(Quirk.ONE_OPERATION_PER_INSTANCE_AT_A_TIME)
                && instance.attachments.stream().anyMatch(AttachmentModel::isChanging)) {
            throw ServiceError.conflict("Instance " + instance.id + " is currently being modified, try again later");
        }
    }
}
