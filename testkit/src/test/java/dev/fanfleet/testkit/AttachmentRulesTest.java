package dev.fanfleet.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AttachmentRulesTest extends Fixture {
    private static final String DEVICE = "/dev/oracleoci/oraclevdb";

    @ParameterizedTest
    @CsvSource({"20, 32", "30, 25"})
    void aVolumeHasOnlySoManyReaders(int vpus, int most) {
        String shared = simulator.addVolume(VolumeSpec.builder().vpusPerGb(vpus).build());
        List<String> readers = simulator.addInstances(most).stream()
                .map(reader -> attach(shared, reader).id())
                .toList();
        takes(Transition.DETACH, 5);

        delete("volumeAttachments/" + readers.get(0));
        assertThat(attach(shared, node).outcome()).isEqualTo("409 Conflict");
        pass(5);
        assertThat(attach(shared, node).outcome()).isEqualTo("200");
    }

    @ParameterizedTest
    @CsvSource({
        "BM.GPU.H100.8, iscsi, 32",
        "VM.GPU.A10.2, paravirtualized, 32",
        "VM.Standard.E4.Flex, paravirtualized, 16"
    })
    void anInstanceHoldsOnlySoManyVolumes(String shape, String type, int most) {
        String instance =
                simulator.addInstance(InstanceSpec.builder().shape(shape).build());
        for (int i = 0; i < most; i++) {
            assertThat(attach(simulator.addVolume(), instance, "type", type).outcome())
                    .isEqualTo("200");
        }

        assertThat(attach(volume, instance, "type", type).outcome()).isEqualTo("409 Conflict");
        assertThat(get("instances/" + instance + "/devices?isAvailable=true")
                        .each("name")
                        .isEmpty())
                .isEqualTo(most == 32);
    }

    @ParameterizedTest
    @CsvSource({
        "true, true, true, true, 200",
        "false, true, false, true, 200",
        "true, true, false, true, 409 Conflict",
        "false, true, true, true, 409 Conflict",
        "true, false, true, true, 409 Conflict",
        "true, true, true, false, 409 Conflict"
    })
    void attachmentsOfOneVolumeAreAllShareableAndOfOneMode(
            boolean firstReads, boolean firstShares, boolean reads, boolean shares, String outcome) {
        attach(volume, node, "isReadOnly", firstReads, "isShareable", firstShares)
                .id();

        assertThat(attach(volume, anotherNode(), "isReadOnly", reads, "isShareable", shares)
                        .outcome())
                .isEqualTo(outcome);
    }

    @Test
    void theNodeMustSuitTheRequest() {
        String bareMetal = simulator.addInstance(
                InstanceSpec.builder().shape("BM.GPU.H100.8").build());
        String encrypting = simulator.addInstance(
                InstanceSpec.builder().encryptionInTransit(true).build());
        String pathless = simulator.addInstance(
                InstanceSpec.builder().consistentDevicePaths(false).build());
        String distant = simulator.addInstance(InstanceSpec.builder()
                .availabilityDomain(simulator.availabilityDomains().get(1))
                .build());

        assertThat(List.of(
                        attach(volume, bareMetal, "type", "paravirtualized"),
                        attach(volume, bareMetal, "encryptionInTransitType", "BM_ENCRYPTION_IN_TRANSIT"),
                        attach(volume, encrypting),
                        attach(volume, node, "type", "paravirtualized", "isPvEncryptionInTransitEnabled", true),
                        attach(volume, pathless, "device", DEVICE),
                        attach(volume, node, "device", "/dev/oracleoci/oraclevda"),
                        attach(volume, node, "device", "/dev/oracleoci/oraclevdah"),
                        attach(volume, distant)))
                .extracting(Answer::outcome)
                .containsOnly("400 InvalidParameter");
        assertThat(attach(volume, volume).outcome()).isEqualTo("404 NotAuthorizedOrNotFound");
        simulator.stopInstance(node);
        assertThat(attach(volume, node).outcome()).isEqualTo("409 IncorrectState");
        simulator.startInstance(node);
        assertThat(attach(volume, node).outcome()).isEqualTo("200");
    }

    @Test
    void aDevicePathAndAVolumeAreHeldUntilDetached() {
        takes(Transition.ATTACH, 3);
        takes(Transition.DETACH, 30);
        String attachment = attach(volume, node, "device", DEVICE).id();
        assertThat(delete("volumeAttachments/" + attachment).outcome()).isEqualTo("409 IncorrectState");
        pass(3);
        delete("volumeAttachments/" + attachment);

        pass(29);
        assertThat(List.of(
                        attach(volume, node),
                        attach(simulator.addVolume(), node, "device", DEVICE),
                        delete("volumes/" + volume)))
                .extracting(Answer::outcome)
                .containsOnly("409 Conflict");
        assertThat(get("instances/" + node + "/devices?isAvailable=false").each("name"))
                .containsExactly(DEVICE);
        pass(1);
        assertThat(attach(volume, node, "device", DEVICE).outcome()).isEqualTo("200");
        assertThat(list("volumeAttachments?volumeId=" + volume).each("lifecycleState"))
                .containsExactly("DETACHED", "ATTACHING");
    }

    @Test
    void iscsiDetailsComeOnceAttachedAndTheSecretIsNeverPrinted() {
        takes(Transition.ATTACH, 3);
        String id = attach(volume, node, "useChap", true).id();
        assertThat(simulator.attachment(id).iqn()).isEmpty();

        pass(3);
        SimulatedAttachment attachment = simulator.attachment(id);

        assertThat(attachment.portal()).contains("127.254.2.2:3260");
        assertThat(attachment.chapUsername()).contains(volume);
        assertThat(attachment.toString()).doesNotContain(attachment.chapSecret().orElseThrow());
        assertThat(simulator
                        .attachment(simulator.addWriter(simulator.addVolume(), node))
                        .chapSecret())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "30, true, true, true, true",
        "20, true, true, true, false",
        "30, false, true, true, false",
        "30, true, false, true, false",
        "30, true, true, false, false"
    })
    void multipathIsQuietlyLeftOutUnlessEverythingIsInPlace(
            int vpus, boolean capable, boolean plugin, boolean path, boolean multipath) {
        String fast = simulator.addVolume(VolumeSpec.builder().vpusPerGb(vpus).build());
        String instance = simulator.addInstance(InstanceSpec.builder()
                .multipath(capable)
                .blockVolumePlugin(plugin)
                .build());

        Answer attachment = get("volumeAttachments/"
                + attach(fast, instance, "device", path ? DEVICE : null).id());

        assertThat(attachment.field("isMultipath")).isEqualTo(String.valueOf(multipath));
        assertThat(attachment.json().has("multipathDevices")).isEqualTo(multipath);
        assertThat(attachment.field("iscsiLoginState")).isEqualTo(multipath ? "LOGIN_SUCCEEDED" : "UNKNOWN");
    }

    @Test
    void theSmallestGpuVmNeverGetsMultipath() {
        String fast = simulator.addVolume(VolumeSpec.builder().vpusPerGb(30).build());
        String small = simulator.addInstance(
                InstanceSpec.builder().shape("VM.GPU.A10.1").build());

        assertThat(attach(fast, small, "device", DEVICE).field("isMultipath")).isEqualTo("false");
    }

    @Test
    void theAgentLogsInAfterTheAttachHoweverLateAnyoneLooks() {
        takes(Transition.ATTACH, 3);
        takes(Transition.AGENT_LOGIN, 60);
        String id = attach(volume, node, "isAgentAutoIscsiLoginEnabled", true).id();

        pass(62);
        assertThat(list("volumeAttachments").each("iscsiLoginState")).containsExactly("LOGGING_IN");
        pass(1);
        assertThat(list("volumeAttachments").each("iscsiLoginState")).containsExactly("LOGIN_SUCCEEDED");
        delete("volumeAttachments/" + id);
        assertThat(simulator.attachment(id).loginState()).contains("LOGOUT_SUCCEEDED");
    }

    @Test
    void terminatingAnInstanceEndsEvenAnAttachmentInProgress() {
        takes(Transition.ATTACH, 3);
        String id = attach(volume, node).id();

        simulator.terminateInstance(node);
        pass(3);

        assertThat(simulator.attachment(id).state()).isEqualTo("DETACHED");
        assertThat(list("instances").each("lifecycleState")).containsExactly("TERMINATED");
    }
}
