package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.DatasetSupply;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.testkit.Fault;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.Transition;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RenewalTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);

    private final VirtualCloud cloud = new VirtualCloud(15);
    private final OciSimulator sim = cloud.sim;
    private final FakeNodes fake = new FakeNodes(cloud);
    private final OciStorage oci = cloud.client().nodeShells(fake::shell).build();
    private final List<String> compartments = List.of(sim.compartmentId());
    private final Multiattach.Builder wanted =
            cloud.share(oci, sim.addInstances(9)).mountAt("/mnt/data");

    private DatasetSupply supply() {
        return oci.supply(wanted.nodes(Nodes.granted(sim.compartmentId())).build());
    }

    private Share found() {
        return oci.shares(compartments).get(0);
    }

    @Test
    void aSupplyLivesWhileItIsRenewedAtLittleCostAndIsSweptAfterwards() {
        DatasetSupply supply = supply();
        supply.renew();
        assertThat(cloud.changes()).isEmpty();
        supply.prepare(9);
        sim.clearRequests();

        for (int minute = 0; minute < 10 * 60 + 30; minute++) {
            cloud.sleep(MINUTE);
            supply.renew();
        }

        assertThat(sim.requests("UpdateVolume")).as("two clones, once an hour").hasSize(20);
        assertThat(sim.requests().size()).isLessThan(70);
        cloud.sleep(Duration.ofHours(3));
        assertThat(oci.planSweep(compartments).removable()).isEmpty();
        cloud.sleep(Duration.ofHours(1));
        oci.sweep(oci.planSweep(compartments));
        supply.renew();
        assertThat(sim.leftovers()).isEmpty();
    }

    @Test
    void renewingDoesNotWaitBehindAPrepare() {
        sim.latency(Transition.HYDRATE, Duration.ofMinutes(30));
        wanted.expireAfter(Duration.ofMinutes(5));
        DatasetSupply supply = supply();

        cloud.together(() -> supply.prepare(9), () -> {
            for (int minute = 0; minute < 32; minute++) {
                cloud.pause(MINUTE);
                Instant start = cloud.now();
                supply.renew();
                assertThat(cloud.now()).isEqualTo(start);
                assertThat(found().expiry().orElseThrow()).isAfter(start.plus(Duration.ofMinutes(3)));
            }
        });
    }

    @Test
    void preparingRenewsAShareThatHasExpired() {
        supply().prepare(9);
        cloud.sleep(Duration.ofDays(1));

        supply().prepare(9);

        assertThat(oci.planSweep(compartments).removable()).isEmpty();
    }

    @Test
    void aCloneThatIsDeletedMeanwhileIsNoErrorButAMissingPermissionIs() {
        supply().prepare(9);
        cloud.sleep(Duration.ofHours(2));
        sim.inject(Fault.forbidden().on("UpdateVolume"));
        assertThatThrownBy(() -> supply().renew()).hasMessageContaining("manage volumes");

        supply().release();
        sim.listLag(MINUTE).clearRequests();
        supply().renew();
        assertThat(sim.requests("GetVolume")).hasSize(2);
        assertThat(cloud.changes()).isEmpty();
    }

    @Test
    void anOrdinaryShareIsRenewedByTheSecondsInItsTagAndNeverShortened() {
        Share share = oci.apply(oci.plan(wanted.expireAfter(Duration.ofHours(1)).build()));
        String clone = share.cloneIds().get(0);
        Map<String, String> tags = new HashMap<>(sim.volume(clone).tags());
        Instant created = cloud.now().minus(share.age());
        cloud.sleep(Duration.between(cloud.now(), created.plusSeconds(100)));

        share.renew(Duration.ofHours(10));
        found().renew(MINUTE);

        assertThat(tags.remove("fanfleet-share")).isEqualTo("fanfleet:1:run:mounted:3600:" + cloud.datasetId);
        assertThat(sim.volume(clone).tags()).containsAllEntriesOf(tags).hasSize(tags.size() + 1);
        assertThat(sim.volume(clone).tags().get("fanfleet-share"))
                .matches("fanfleet:1:run:mounted:3610[12]:" + cloud.datasetId);
        assertThat(share.expiry()).isEqualTo(found().expiry());
        assertThat(share.expiry().orElseThrow()).isAfter(cloud.now().plus(Duration.ofHours(10)));
        assertThatThrownBy(() -> share.renew(Duration.ZERO)).isInstanceOf(InvalidValueException.class);
    }

    @Test
    void aShareThatNeverExpiresStaysSoAndOneWithoutACloneIsRefused() {
        try (Share share = oci.apply(oci.plan(wanted.build()))) {
            share.renew(MINUTE);
            assertThat(found().expiry()).isEmpty();
        }
        Share share = oci.apply(
                oci.plan(wanted.readersPerVolume(9).expireAfter(MINUTE).build()));
        assertThatThrownBy(() -> share.renew(MINUTE)).hasMessageContaining("no AVAILABLE clone");
    }
}
