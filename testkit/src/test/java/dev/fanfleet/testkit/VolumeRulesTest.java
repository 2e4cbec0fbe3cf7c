package dev.fanfleet.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.core.Size;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VolumeRulesTest extends Fixture {
    @Test
    void aCloneBecomesAvailableAndThenHydratedOnTheClock() {
        takes(Transition.CLONE, 2);
        takes(Transition.HYDRATE, 10);
        String clone = cloneOf(volume).id();

        pass(1);
        assertThat(simulator.volume(clone).state()).isEqualTo("PROVISIONING");
        assertThat(attach(clone, node).outcome()).isEqualTo("409 IncorrectState");
        assertThat(cloneOf(clone).outcome()).isEqualTo("409 IncorrectState");
        assertThat(delete("volumes/" + clone).outcome()).isEqualTo("409 IncorrectState");
        pass(1);
        assertThat(simulator.volume(clone).state()).isEqualTo("AVAILABLE");
        pass(7);
        assertThat(get("volumes/" + clone).field("isHydrated")).isEqualTo("false");
        pass(1);
        assertThat(get("volumes/" + clone).field("isHydrated")).isEqualTo("true");
    }

    @ParameterizedTest
    @CsvSource({"false, 10", "true, 1"})
    void aSourceFeedsOnlySoManyClonesUntilTheyAreHydrated(boolean attached, int most) {
        takes(Transition.HYDRATE, 10);
        if (attached) {
            simulator.addReader(volume, node);
        }
        for (int i = 0; i < most; i++) {
            assertThat(cloneOf(volume).outcome()).isEqualTo("200");
        }

        pass(9);
        assertThat(cloneOf(volume).outcome()).isEqualTo("409 Conflict");
        pass(1);
        assertThat(cloneOf(volume).outcome()).isEqualTo("200");
    }

    @Test
    void aSourceCannotBeDeletedBeforeItsHydratingClone() {
        takes(Transition.HYDRATE, 10);
        String clone = cloneOf(volume).id();

        assertThat(delete("volumes/" + volume).outcome()).isEqualTo("409 Conflict");
        assertThat(delete("volumes/" + clone).outcome()).isEqualTo("204");
        assertThat(delete("volumes/" + volume).outcome()).isEqualTo("204");
        assertThat(list("volumes").each("lifecycleState")).containsExactly("TERMINATED", "TERMINATED");
    }

    @Test
    void aCloneStaysInItsSourcesDomainAndIsNoSmaller() {
        String source = create().id();
        String elsewhere = simulator.addCompartment();

        assertThat(simulator.volume(source).size()).isEqualTo(Size.tebibytes(1));
        assertThat(cloneOf(source, "sizeInGBs", 1023).outcome()).isEqualTo("400 InvalidParameter");
        assertThat(cloneOf(
                                source,
                                "availabilityDomain",
                                simulator.availabilityDomains().get(1))
                        .outcome())
                .isEqualTo("400 InvalidParameter");
        assertThat(simulator.volume(cloneOf(source, "compartmentId", elsewhere).id()))
                .extracting(SimulatedVolume::compartmentId, SimulatedVolume::size, SimulatedVolume::sourceId)
                .containsExactly(elsewhere, Size.tebibytes(1), Optional.of(source));
    }

    @Test
    void badFieldsAreRefusedAndMakeNothing() {
        Map<String, String> heavy =
                IntStream.range(0, 10).boxed().collect(Collectors.toMap(i -> "k" + i, i -> "é".repeat(256)));

        assertThat(List.of(
                        create("sizeInGBs", 32_769),
                        create("sizeInGBs", "large"),
                        create("vpusPerGB", 15),
                        create("vpusPerGB", 130),
                        create("availabilityDomain", "PHX-AD-1"),
                        create("kmsKeyId", volume),
                        create("displayName", "x".repeat(256)),
                        create("freeformTags", Map.of("a b", "")),
                        create("freeformTags", Map.of("k".repeat(101), "")),
                        create("freeformTags", Map.of("Key", "", "key", "")),
                        create("freeformTags", Map.of("key", "x".repeat(257))),
                        create("freeformTags", heavy)))
                .extracting(Answer::outcome)
                .containsOnly("400 InvalidParameter");
        assertThat(create("compartmentId", null).outcome()).isEqualTo("400 MissingParameter");
        assertThat(send("POST", "volumes", Map.of(), "{").outcome()).isEqualTo("400 CannotParseRequest");
        assertThat(get("volumeGroups").outcome()).isEqualTo("501 MethodNotImplemented");
        assertThat(simulator.leftovers()).isEmpty();
    }

    @Test
    void capacityCountsUntilAVolumeIsTerminated() {
        simulator.capacityLimit(Size.gibibytes(100));
        takes(Transition.DELETE_VOLUME, 5);
        String clone = cloneOf(volume).id();
        delete("volumes/" + clone);

        assertThat(cloneOf(volume).outcome()).isEqualTo("400 LimitExceeded");
        assertThat(update(volume, "sizeInGBs", 51).outcome()).isEqualTo("400 LimitExceeded");
        pass(5);
        assertThat(cloneOf(volume).outcome()).isEqualTo("200");
    }

    @Test
    void aQuotaBindsOnlyItsCompartment() {
        simulator.quota(simulator.compartmentId(), Size.gibibytes(99));

        assertThat(cloneOf(volume).outcome()).isEqualTo("400 QuotaExceeded");
        assertThat(cloneOf(volume, "compartmentId", simulator.addCompartment()).outcome())
                .isEqualTo("200");
    }

    @Test
    void changingPerformanceBlocksAttachesAndOnlyThreeVolumesChangeAtOnce() {
        takes(Transition.CREATE_VOLUME, 5);
        List.of(volume, simulator.addVolume(), simulator.addVolume())
                .forEach(id -> update(id, "vpusPerGB", 20).id());
        String fourth = simulator.addVolume();

        assertThat(attach(volume, node).outcome()).isEqualTo("409 IncorrectState");
        assertThat(update(fourth, "vpusPerGB", 20).outcome()).isEqualTo("409 Conflict");
        pass(5);
        assertThat(update(fourth, "vpusPerGB", 20).outcome()).isEqualTo("200");
        assertThat(simulator.volume(volume).vpusPerGb()).isEqualTo(20);
    }

    @Test
    void aHydratedCloneStaysHydratedWhileItGrows() {
        String clone = cloneOf(volume).id();

        Answer growing = update(clone, "sizeInGBs", 60);

        assertThat(growing.field("lifecycleState")).isEqualTo("PROVISIONING");
        assertThat(growing.field("isHydrated")).isEqualTo("true");
    }

    @Test
    void whatIsNotSimulatedIsRefusedAndNeverIgnored() {
        assertThat(List.of(
                        create("clusterPlacementGroupId", "any"),
                        create("sourceDetails", Map.of("type", "blockVolumeReplica", "id", "any")),
                        send("POST", "instances", Map.of(), body(Map.of("launchVolumeAttachments", List.of())))))
                .extracting(Answer::outcome)
                .containsOnly("501 MethodNotImplemented");
    }

    @Test
    void aRetryTokenLastsADayOrUntilItsVolumeIsDeleted() {
        Supplier<Answer> retry = () -> send("POST", "volumes", Map.of("Opc-Retry-Token", "token"), volumeBody());
        String first = retry.get().id();

        pass(24 * 3600 - 1);
        assertThat(retry.get().id()).isEqualTo(first);
        pass(1);
        String second = retry.get().id();
        assertThat(second).isNotEqualTo(first);
        delete("volumes/" + second);
        assertThat(retry.get().outcome()).isEqualTo("409 InvalidatedRetryToken");
        assertThat(send("POST", "volumes", Map.of("opc-retry-token", "x".repeat(65)), volumeBody())
                        .outcome())
                .isEqualTo("400 InvalidParameter");
    }

    @Test
    void aDeleteHonoursItsEtag() {
        String stale = get("volumes/" + volume).header("etag");
        String fresh = update(volume, "displayName", "renamed").header("etag");

        assertThat(send("DELETE", "volumes/" + volume, Map.of("if-match", stale), "")
                        .outcome())
                .isEqualTo("412 NoEtagMatch");
        assertThat(send("DELETE", "volumes/" + volume, Map.of("if-match", fresh), "")
                        .outcome())
                .isEqualTo("204");
    }
}
