package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.Event;
import dev.fanfleet.core.Size;
import dev.fanfleet.oci.storage.internal.cloud.NewAttachment;
import dev.fanfleet.testkit.OciSimulator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class ApprovalTest {
    private final VirtualCloud cloud = new VirtualCloud(7);
    private final OciSimulator sim = cloud.sim;
    private final OciStorage oci = cloud.client().build();
    private final List<String> nodes = sim.addInstances(24);
    private final String pool = sim.addInstancePool(nodes.subList(0, 4));
    private final Multiattach wanted = cloud.share(oci, nodes)
            .nodes(Nodes.instancePool(sim.compartmentId(), pool))
            .build();

    private List<String> warnings() {
        return cloud.events.stream()
                .filter(event -> event.kind() == Event.Kind.WARNING)
                .map(Event::message)
                .toList();
    }

    @Test
    void applyWarnsWhenItDoesMoreAndCostsMoreThanThePlanShowed() {
        MultiattachPlan plan = oci.plan(wanted);
        sim.setMembers(pool, nodes);

        assertThat(oci.apply(plan).nodeIds()).hasSize(24);
        assertThat(warnings())
                .singleElement()
                .asString()
                .contains("20 nodes", "2 clones, not 0", "$0.171 an hour, not $0.057");
    }

    @Test
    void applyIsSilentWhenItDoesAsMuchOrLess() {
        sim.setMembers(pool, nodes);
        MultiattachPlan plan = oci.plan(wanted);
        sim.setMembers(pool, nodes.subList(0, 12));
        oci.apply(plan);
        oci.apply(plan);
        assertThat(warnings()).isEmpty();
    }

    @Test
    void applyWarnsOfACloneThatAnotherSharesReadersForceOnIt() {
        MultiattachPlan plan = oci.plan(wanted);
        fillTheDatasetAtTheFirstChange();

        assertThat(oci.apply(plan).cloneIds()).hasSize(1);
        assertThat(warnings()).singleElement().asString().contains("1 clone, not 0");
    }

    @Test
    void plansCountOnlyVolumesThatAreReadAndShowNoNegativeSaving() {
        assertThat(oci.plan(cloud.share(oci, nodes.subList(0, 1))
                        .attachSource(false)
                        .build()))
                .asString()
                .contains(": 1 node on 1 clone\n")
                .doesNotContain("Saving", "$-");
        assertThat(oci.plan(cloud.share(oci, nodes.subList(0, 20))
                        .attachSource(false)
                        .build()))
                .asString()
                .contains(": 20 nodes on 3 clones (7, 7, 6)\n", "Saving");
    }

    @Test
    void applyExactlyChangesNothingAfterThePoolGrew() {
        MultiattachPlan plan = oci.plan(wanted);
        sim.setMembers(pool, nodes);

        assertThatThrownBy(() -> oci.applyExactly(plan))
                .isInstanceOf(PlanChangedException.class)
                .hasMessageContainingAll("Attach 4 nodes", "Attach 24 nodes", "Nothing was changed");
        assertThat(cloud.changes()).isEmpty();

        assertThat(oci.applyExactly(oci.plan(wanted)).nodeIds()).hasSize(24);
        assertThat(warnings()).isEmpty();
    }

    @Test
    void applyExactlyRefusesAnotherNodeInThePlaceOfOneThatWasShown() {
        MultiattachPlan plan = oci.plan(wanted);
        sim.setMembers(pool, nodes.subList(1, 5));

        assertThatThrownBy(() -> oci.applyExactly(plan))
                .isInstanceOf(PlanChangedException.class)
                .hasMessageContaining(nodes.get(4));
    }

    @Test
    void applyExactlySeesWhatALaggingListingHidFromThePlan() {
        sim.listLag(Duration.ofSeconds(2));
        OciStorage rival = cloud.client().build();
        nodes.subList(16, 24)
                .forEach(node -> rival.services()
                        .cloud()
                        .attachments()
                        .attach(
                                new NewAttachment(
                                        node, cloud.datasetId, "by hand", true, null, false, false, false, false),
                                node.substring(node.length() - 30)));
        MultiattachPlan plan = oci.plan(wanted);
        assertThat(plan.estimate().readers()).containsExactly(4);
        sim.clearRequests();

        assertThatThrownBy(() -> oci.applyExactly(plan)).isInstanceOf(PlanChangedException.class);
        assertThat(cloud.changes()).isEmpty();
    }

    @Test
    void applyExactlyRollsBackRatherThanMakeACloneThatWasNotShown() {
        MultiattachPlan plan = oci.plan(wanted);
        fillTheDatasetAtTheFirstChange();

        assertThatThrownBy(() -> oci.applyExactly(plan))
                .isInstanceOf(ApplyFailedException.class)
                .hasMessageContaining("1 clone, not 0");
        assertThat(sim.requests("CreateVolume")).isEmpty();
        assertThat(sim.leftovers()).isEmpty();
    }

    @Test
    void applyExactlyShrinksAsShown() {
        sim.setMembers(pool, nodes.subList(0, 8));
        oci.apply(oci.plan(wanted));
        sim.setMembers(pool, nodes.subList(0, 2));

        assertThat(oci.applyExactly(
                                oci.plan(wanted.toBuilder().allowShrink(true).build()))
                        .nodeIds())
                .hasSize(2);
        assertThat(cloud.attachedNodes()).hasSize(2);
    }

    @Test
    void theFingerprintDependsOnTheChangesAlone() {
        String fingerprint = oci.plan(cloud.share(oci, nodes).build()).fingerprint();
        List<String> reversed = new ArrayList<>(nodes);
        Collections.reverse(reversed);
        cloud.sleep(Duration.ofDays(1));
        OciStorage elsewhere = cloud.client().build();

        assertThat(elsewhere.plan(cloud.share(elsewhere, reversed).build()).fingerprint())
                .isEqualTo(fingerprint);
        // The simulator's ids follow from its seed, so every JVM must arrive at this value.
        assertThat(fingerprint).isEqualTo("d8366e41f4b54f10c9ef6efe1983322a");
        assertThat(List.of(
                        cloud.share(oci, nodes),
                        cloud.share(oci, nodes.subList(1, 24)),
                        cloud.share(oci, nodes).putCloneDefinedTag("Operations.CostCenter", "42"),
                        cloud.share(oci, nodes).putCloneDefinedTag("Operations.CostCenter", "43"),
                        cloud.share(oci, nodes.subList(0, 23)),
                        cloud.share(oci, nodes).name("other"),
                        cloud.share(oci, nodes).dataset(oci.dataset(sim.addVolume())),
                        cloud.share(oci, nodes).readersPerVolume(6),
                        cloud.share(oci, nodes).cloneVpusPerGb(20),
                        cloud.share(oci, nodes).cloneSize(Size.gibibytes(1001)),
                        cloud.share(oci, nodes).attachSource(false),
                        cloud.share(oci, nodes).mountAt("/a").mountByHand(true),
                        cloud.share(oci, nodes).mountAt("/b").mountByHand(true),
                        cloud.share(oci, nodes).expireAfter(Duration.ofHours(1)),
                        cloud.share(oci, nodes).iscsiOnVms(true),
                        cloud.share(oci, nodes).iscsiOnVms(true).chap(true),
                        cloud.share(oci, nodes).device("/dev/oracleoci/oraclevdd"),
                        cloud.share(oci, nodes).cloneCompartment(sim.addCompartment()),
                        cloud.share(oci, nodes).putCloneTag("cost", "42")))
                .map(share -> oci.plan(share.build()).fingerprint())
                .doesNotHaveDuplicates();
    }

    private void fillTheDatasetAtTheFirstChange() {
        cloud.tap = call -> {
            if (call.method().equals("POST")) {
                cloud.tap = later -> {};
                nodes.subList(16, 24).forEach(node -> sim.addReader(cloud.datasetId, node));
                cloud.sleep(Duration.ofSeconds(1));
            }
        };
    }
}
