package dev.fanfleet.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class QuirkTest extends Fixture {
    private record Probe(String without, String with, Supplier<String> ask) {}

    @ParameterizedTest
    @EnumSource
    void isOffByDefault(Quirk quirk) {
        Probe probe = probe(quirk);

        assertThat(probe.ask().get()).isEqualTo(probe.without());
    }

    @ParameterizedTest
    @EnumSource
    void givesTheOtherAnswer(Quirk quirk) {
        simulator.quirk(quirk, true);
        Probe probe = probe(quirk);

        assertThat(probe.ask().get()).isEqualTo(probe.with());
    }

    private Probe probe(Quirk quirk) {
        takes(Transition.HYDRATE, 10);
        takes(Transition.ATTACH, 3);
        return switch (quirk) {
            case NO_ATTACH_WHILE_BEING_CLONED ->
                new Probe("200", "409 Conflict", () -> {
                    cloneOf(volume).id();
                    return attach(volume, node).outcome();
                });
            case NO_DETACH_WHILE_BEING_CLONED ->
                new Probe("204", "409 Conflict", () -> {
                    String reader = simulator.addReader(volume, node);
                    cloneOf(volume).id();
                    return delete("volumeAttachments/" + reader).outcome();
                });
            case ONE_ATTACH_PER_VOLUME_AT_A_TIME ->
                new Probe("200", "409 Conflict", () -> {
                    attach(volume, node).id();
                    return attach(volume, anotherNode()).outcome();
                });
            case ONE_OPERATION_PER_INSTANCE_AT_A_TIME ->
                new Probe("200", "409 Conflict", () -> {
                    attach(volume, node).id();
                    return attach(simulator.addVolume(), node).outcome();
                });
            case NO_DETACH_FROM_STOPPED_INSTANCE ->
                new Probe("204", "409 IncorrectState", () -> {
                    String reader = simulator.addReader(volume, node);
                    simulator.stopInstance(node);
                    return delete("volumeAttachments/" + reader).outcome();
                });
            case READ_ONLY_IMPLIES_SHAREABLE ->
                new Probe(
                        "false",
                        "true",
                        () -> attach(volume, node, "isShareable", false).field("isShareable"));
            case CLONES_INHERIT_SETTINGS ->
                new Probe("{} 10 none", "{team=a} 20 ocid1.key.oc1.phx.a", () -> {
                    String source = simulator.addVolume(VolumeSpec.builder()
                            .putTag("team", "a")
                            .vpusPerGb(20)
                            .kmsKeyId("ocid1.key.oc1.phx.a")
                            .build());
                    SimulatedVolume clone = simulator.volume(cloneOf(source).id());
                    return clone.tags() + " " + clone.vpusPerGb() + " "
                            + clone.kmsKeyId().orElse("none");
                });
            case CLONE_SLOT_FREE_ONCE_AVAILABLE -> new Probe("409 Conflict", "200", this::secondCloneOfAttachedSource);
            case NO_CLONE_OF_HYDRATING_CLONE ->
                new Probe(
                        "200",
                        "409 IncorrectState",
                        () -> cloneOf(cloneOf(volume).id()).outcome());
            case HYDRATED_FIELD_ABSENT_UNTIL_TRUE ->
                new Probe("false", "", () -> cloneOf(volume).field("isHydrated"));
            case LIMITS_ANSWER_400 -> new Probe("409 Conflict", "400 LimitExceeded", this::secondCloneOfAttachedSource);
            case RETRY_TOKEN_BOUND_TO_BODY ->
                new Probe("200", "409 InvalidatedRetryToken", () -> {
                    Map<String, String> token = Map.of("opc-retry-token", "token");
                    send("POST", "volumes", token, volumeBody("sizeInGBs", 50)).id();
                    return send("POST", "volumes", token, volumeBody("sizeInGBs", 60))
                            .outcome();
                });
            case DEAD_RECORDS_VANISH ->
                new Probe("200, 1 listed", "404 NotAuthorizedOrNotFound, 0 listed", () -> {
                    delete("volumes/" + volume);
                    return get("volumes/" + volume).outcome() + ", "
                            + list("volumes").each("id").size() + " listed";
                });
        };
    }

    private String secondCloneOfAttachedSource() {
        simulator.addReader(volume, node);
        cloneOf(volume).id();
        return cloneOf(volume).outcome();
    }
}
