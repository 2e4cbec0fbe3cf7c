package dev.fanfleet.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.InvalidValueException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FaultTest extends Fixture {
    @Test
    void aScriptedFaultStrikesOnlyWhereAndAsOftenAsItIsTold() {
        String other = simulator.addVolume();
        simulator.inject(
                Fault.serverError().on("GetVolume").about(volume).after(1).times(2));

        for (int i = 0; i < 4; i++) {
            get("volumes/" + other);
            list("volumeAttachments?volumeId=" + volume);
            get("volumes/" + volume);
        }

        assertThat(simulator.requests("GetVolume"))
                .extracting(SimulatedRequest::status)
                .containsExactly(200, 200, 200, 500, 200, 500, 200, 200);
        assertThat(simulator.requests("ListVolumeAttachments"))
                .extracting(SimulatedRequest::status)
                .containsOnly(200);
    }

    @Test
    void aFaultAboutANodeFindsItsAttachment() {
        String reader = simulator.addReader(volume, node);
        simulator.inject(Fault.forbidden().about(node).always());

        assertThat(delete("volumeAttachments/" + reader).outcome()).isEqualTo("404 NotAuthorizedOrNotFound");
        assertThat(simulator.attachment(reader).state()).isEqualTo("ATTACHED");
        simulator.clearFaults();
        assertThat(delete("volumeAttachments/" + reader).outcome()).isEqualTo("204");
    }

    @Test
    void onlyFaultsThatComeAfterTheEffectLeaveSomethingBehind() {
        simulator
                .inject(Fault.lostRequest())
                .inject(Fault.conflict())
                .inject(Fault.lostReply())
                .inject(Fault.conflict().afterTakingEffect());

        assertThat(Stream.generate(() -> create().outcome() + ", made "
                                + simulator.leftovers().size())
                        .limit(4))
                .containsExactly("0, made 0", "409 Conflict, made 0", "0, made 1", "409 Conflict, made 2");
    }

    @Test
    void anEmptyPageLeadsOnToTheRealOne() {
        simulator.inject(Fault.emptyPage());
        assertThat(get("volumes/" + volume).id()).isEqualTo(volume);

        Answer empty = list("volumes");

        assertThat(empty.each("id")).isEmpty();
        assertThat(list("volumes?page=" + empty.header("opc-next-page")).each("id"))
                .containsExactly(volume);
    }

    @ParameterizedTest
    @EnumSource(names = {"CLONE", "HYDRATE"})
    void aFailedCloneIsFaultyAndCanBeDeleted(Transition transition) {
        simulator.inject(Fault.failed(transition));
        String clone = cloneOf(volume).id();

        assertThat(simulator.volume(clone).state()).isEqualTo("FAULTY");
        assertThat(attach(clone, node).outcome()).isEqualTo("409 IncorrectState");
        assertThat(delete("volumes/" + clone).outcome()).isEqualTo("204");
        assertThat(simulator.leftovers()).isEmpty();
    }

    @Test
    void aFailedAttachEndsDetachedAndAFailedDetachAttached() {
        simulator.inject(Fault.failed(Transition.ATTACH)).inject(Fault.failed(Transition.DETACH));
        String failed = attach(volume, node).id();
        String held = attach(volume, node).id();
        delete("volumeAttachments/" + held);

        assertThat(simulator.attachment(failed).state()).isEqualTo("DETACHED");
        assertThat(simulator.attachment(held).state()).isEqualTo("ATTACHED");
    }

    @Test
    void theOtherTransitionsFailAsDocumented() {
        Stream.of(
                        Transition.CREATE_VOLUME,
                        Transition.DELETE_VOLUME,
                        Transition.AGENT_LOGIN,
                        Transition.LAUNCH,
                        Transition.TERMINATE)
                .forEach(transition -> simulator.inject(Fault.failed(transition)));
        String launch = volumeBody("shape", "VM.Standard2.1", "imageId", "ocid1.image.a", "subnetId", "ocid1.subnet.a");

        assertThat(simulator.volume(create().id()).state()).isEqualTo("FAULTY");
        delete("volumes/" + volume);
        assertThat(simulator.volume(volume).state()).isEqualTo("FAULTY");
        String attachment = attach(simulator.addVolume(), node, "isAgentAutoIscsiLoginEnabled", true)
                .id();
        assertThat(simulator.attachment(attachment).loginState()).contains("LOGIN_FAILED");
        assertThat(simulator
                        .instance(send("POST", "instances", Map.of(), launch).id())
                        .state())
                .isEqualTo("TERMINATED");
        delete("instances/" + node);
        assertThat(simulator.instance(node).state()).isEqualTo("STOPPED");
    }

    @Test
    void aSlowTransitionEndsLateAndAStuckOneOnlyWhenFaultsAreCleared() {
        String other = anotherNode();
        takes(Transition.ATTACH, 3);
        simulator
                .inject(Fault.stuck(Transition.ATTACH).about(other))
                .inject(Fault.slow(Transition.ATTACH, Duration.ofSeconds(30)));
        attach(volume, node);
        attach(volume, other);

        pass(32);
        assertThat(simulator.attachments())
                .extracting(SimulatedAttachment::state)
                .containsExactly("ATTACHING", "ATTACHING");
        pass(1);
        assertThat(simulator.attachments())
                .extracting(SimulatedAttachment::state)
                .containsExactly("ATTACHED", "ATTACHING");
        simulator.clearFaults();
        assertThat(simulator.attachments())
                .extracting(SimulatedAttachment::state)
                .containsExactly("ATTACHED", "ATTACHED");
    }

    @Test
    void theRateLimitSlidesWithTheClock() {
        simulator.rateLimit(2);

        assertThat(Stream.generate(() -> list("volumes").outcome()).limit(3))
                .containsExactly("200", "200", "429 TooManyRequests");
        pass(1);
        assertThat(list("volumes").outcome()).isEqualTo("200");
    }

    @Test
    void randomFaultsFollowTheirSeed() {
        List<Integer> statuses = statusesUnderPassingFaults(1);

        assertThat(statuses).isEqualTo(statusesUnderPassingFaults(1)).isNotEqualTo(statusesUnderPassingFaults(2));
        assertThat(statuses).containsOnly(0, 204, 409, 429, 500, 503);
        assertThat(Collections.frequency(statuses, 204)).isBetween(780, 880);
    }

    @Test
    void aFaultThatCouldNeverStrikeIsRefused() {
        assertThatThrownBy(() -> Fault.conflict().on("attachVolume"))
                .isInstanceOf(InvalidValueException.class)
                .hasMessageContaining("AttachVolume");
        assertThatThrownBy(() -> Fault.emptyPage().on("GetVolume")).isInstanceOf(InvalidValueException.class);
        assertThatThrownBy(() -> Fault.stuck(Transition.ATTACH).on("AttachVolume"))
                .isInstanceOf(InvalidValueException.class);
        assertThatThrownBy(() -> Fault.emptyPage().afterTakingEffect()).isInstanceOf(InvalidValueException.class);
        assertThatThrownBy(() -> Fault.passing(Double.NaN)).isInstanceOf(InvalidValueException.class);
    }

    private static List<Integer> statusesUnderPassingFaults(long seed) {
        OciSimulator seeded = InProcess.simulator(OciSimulator.builder().seed(seed));
        Fault.passing(0.2).forEach(seeded::inject);
        return Stream.generate(seeded::addVolume)
                .limit(1000)
                .map(id -> InProcess.service(seeded)
                        .request("DELETE", "/20160918/volumes/" + id, Map.of(), "")
                        .status())
                .toList();
    }
}
