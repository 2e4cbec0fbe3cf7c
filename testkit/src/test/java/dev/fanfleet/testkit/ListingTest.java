package dev.fanfleet.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ListingTest extends Fixture {
    @Test
    void pagesCoverEverythingOnceWhileTheListGrows() {
        List<String> expected = new ArrayList<>(List.of(node));
        expected.addAll(simulator.addInstances(4));
        simulator.pageLimit(2);

        Answer page = list("instances?limit=1000");
        List<String> seen = new ArrayList<>(page.each("id"));
        assertThat(seen).hasSize(2);
        expected.add(anotherNode());
        while (page.header("opc-next-page") != null) {
            page = list("instances?page=" + page.header("opc-next-page"));
            seen.addAll(page.each("id"));
        }

        assertThat(seen).isEqualTo(expected);
    }

    @Test
    void aListNeedsACompartmentAndAValidLimitAndPage() {
        assertThat(get("volumeAttachments").outcome()).isEqualTo("400 MissingParameter");
        assertThat(List.of(list("volumes?limit=0"), list("volumes?limit=1001"), list("volumes?page=x")))
                .extracting(Answer::outcome)
                .containsOnly("400 InvalidParameter");
    }

    @Test
    void volumesAreFilteredAndSorted() {
        String spaced = create("displayName", "a b").id();
        delete("volumes/" + volume);

        assertThat(list("volumes?displayName=a%20b").each("id")).containsExactly(spaced);
        assertThat(list("volumes?lifecycleState=TERMINATED").each("id")).containsExactly(volume);
        assertThat(list("volumes?availabilityDomain=Simu%3APHX-AD-2").each("id"))
                .isEmpty();
        assertThat(list("volumes?sortBy=DISPLAYNAME").each("id")).containsExactly(spaced, volume);
        assertThat(list("volumes?sortBy=TIMECREATED").each("id")).containsExactly(spaced, volume);
        assertThat(list("volumes?sortBy=TIMECREATED&sortOrder=ASC").each("id")).containsExactly(volume, spaced);
    }

    @Test
    void anAttachmentIsListedOnlyInItsInstancesCompartment() {
        String elsewhere = simulator.addCompartment();
        String reader = simulator.addReader(
                volume,
                simulator.addInstance(
                        InstanceSpec.builder().compartment(elsewhere).build()));

        assertThat(list("volumeAttachments?volumeId=" + volume).each("id")).isEmpty();
        assertThat(get("volumeAttachments?volumeId=" + volume + "&compartmentId=" + elsewhere)
                        .each("id"))
                .containsExactly(reader);
    }

    @Test
    void aLaggingListShowsThePastWhileAGetShowsThePresent() {
        simulator.listLag(Duration.ofSeconds(5));
        takes(Transition.CLONE, 2);
        String clone = cloneOf(volume).id();

        pass(4);
        assertThat(list("volumes").each("id")).containsExactly(volume);
        assertThat(get("volumes/" + clone).field("lifecycleState")).isEqualTo("AVAILABLE");
        pass(1);
        assertThat(list("volumes").each("lifecycleState")).containsExactly("AVAILABLE", "PROVISIONING");
        pass(2);
        assertThat(list("volumes").each("lifecycleState")).containsExactly("AVAILABLE", "AVAILABLE");
    }

    @Test
    void theMembersOfAGroupCanChange() {
        String pool = simulator.addInstancePool(List.of(node));
        String cluster = simulator.addComputeCluster(List.of(node));
        String replacement = anotherNode();

        simulator.setMembers(pool, List.of(replacement));
        simulator.setMembers(cluster, List.of(replacement));

        assertThat(list("instancePools/" + pool + "/instances").each("id")).containsExactly(replacement);
        assertThat(list("instances?computeClusterId=" + cluster).each("id")).containsExactly(replacement);
        assertThat(list("clusterNetworks/" + pool + "/instances").outcome()).isEqualTo("404 NotAuthorizedOrNotFound");
    }
}
