package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.Event;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.WaitTimeoutException;
import dev.fanfleet.testkit.Fault;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.Quirk;
import dev.fanfleet.testkit.SimulatedAttachment;
import dev.fanfleet.testkit.Transition;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecondWriterTest {
    private final VirtualCloud cloud = new VirtualCloud(4);
    private final OciSimulator sim = cloud.sim
            .latency(Transition.ATTACH, Duration.ofSeconds(6))
            .latency(Transition.DETACH, Duration.ofSeconds(3));
    private final FakeNodes fake = new FakeNodes(cloud);
    private final OciStorage oci = cloud.client().nodeShells(fake::shell).build();
    private final OciStorage other = cloud.client().nodeShells(fake::shell).build();
    private final List<String> nodes = sim.addInstances(20);
    private final Multiattach wanted =
            cloud.share(oci, nodes).mountAt("/mnt/data").build();

    private Share apply() {
        return oci.apply(oci.plan(wanted));
    }

    private Runnable after(int millis, Runnable task) {
        return () -> {
            cloud.pause(Duration.ofMillis(millis));
            task.run();
        };
    }

    @ParameterizedTest
    @ValueSource(ints = {500, 1500, 2500, 4000, 6000, 7500})
    void stoppingACellAndRunningItAgainGivesAWholeShare(int stopAfterMillis) {
        AtomicReference<Thread> firstRun = new AtomicReference<>();
        cloud.together(
                () -> {
                    firstRun.set(Thread.currentThread());
                    assertThatThrownBy(this::apply).isInstanceOf(OperationInterruptedException.class);
                },
                after(stopAfterMillis, () -> {
                    firstRun.get().interrupt();
                    assertThat(apply().nodeIds()).hasSize(20);
                }));

        assertThat(cloud.attachedNodes()).containsExactlyInAnyOrderElementsOf(nodes);
        assertThat(fake.mounted).hasSize(20);
        assertThat(sim.volumes()).hasSize(3);
    }

    @Test
    void operationsOnOneShareRunInTheOrderOfTheirCallsAndOtherSharesDoNotWait() {
        Multiattach unrelated = cloud.share(oci, sim.addInstances(1)).name("b").build();
        cloud.together(
                this::apply,
                after(100, () -> oci.release(wanted)),
                after(200, this::apply),
                after(300, () -> oci.apply(oci.plan(unrelated))));

        assertThat(cloud.events)
                .filteredOn(event -> event.kind() == Event.Kind.FINISHED
                        && List.of("apply", "release").contains(event.step()))
                .extracting(Event::message)
                .containsSubsequence("run serves 20 nodes", "run is released", "run serves 20 nodes")
                .containsSubsequence("b serves 1 node", "run is released");
        assertThat(fake.mounted).hasSize(20);
    }

    @Test
    void waitingForATurnEndsOnAnInterruptAndAtTheWaitLimit() {
        OciStorage hasty = cloud.client()
                .nodeShells(fake::shell)
                .waitLimit(Duration.ofSeconds(10))
                .build();
        fake.delay = () -> cloud.pause(Duration.ofSeconds(1));
        cloud.together(() -> hasty.apply(hasty.plan(wanted)), after(100, () -> {
            assertThatThrownBy(() -> hasty.release(wanted))
                    .isInstanceOf(WaitTimeoutException.class)
                    .hasMessageContaining("another operation on the share run");
            Thread.currentThread().interrupt();
            assertThatThrownBy(() -> hasty.plan(wanted)).isInstanceOf(OperationInterruptedException.class);
        }));

        assertThat(hasty.plan(wanted).hasChanges()).isFalse();
    }

    @Test
    void aDiskThatWasStillAttachingWhenTheReleaseBeganIsUnmountedBeforeItIsDetached() {
        sim.inject(Fault.conflict().on("DetachVolume").times(100));
        cloud.together(
                () -> assertThatThrownBy(this::apply).hasMessageContaining("second writer"),
                after(5000, () -> other.release(wanted)));

        assertThat(fake.detachedWhileMounted).isEmpty();
        assertThat(sim.leftovers()).isEmpty();
    }

    @Test
    void aDetachThatIsRetriedForLongChecksTheNodeAgain() {
        Multiattach one =
                wanted.toBuilder().nodes(Nodes.instances(nodes.subList(0, 1))).build();
        oci.apply(oci.plan(one));
        sim.inject(Fault.serverError().on("DetachVolume").always());
        cloud.together(
                () -> assertThatThrownBy(() -> other.release(one)).hasMessageContaining("python has files open"),
                after(20_000, () -> {
                    fake.mounted.add(sim.attachments().get(0).id()); // by hand
                    fake.busy.add(nodes.get(0));
                    cloud.pause(Duration.ofSeconds(15));
                    sim.clearFaults();
                }));

        assertThat(cloud.attachedNodes()).hasSize(1);
    }

    @Test
    void aShareWhoseReleaseWasGivenUpIsMountedAgain() {
        apply();
        sim.inject(Fault.forbidden().on("DetachVolume").always());
        assertThatThrownBy(() -> other.release(wanted)).isInstanceOf(IncompleteReleaseException.class);
        assertThat(fake.mounted).isEmpty();
        Instant start = cloud.now();

        apply();

        assertThat(fake.mounted).hasSize(20);
        assertThat(Duration.between(start, cloud.now())).isLessThan(Duration.ofSeconds(40));
    }

    @Test
    void aRollbackLeavesADiskThatAnotherClientMountedForAJob() {
        AtomicReference<Thread> first = new AtomicReference<>();
        cloud.together(
                () -> {
                    first.set(Thread.currentThread());
                    assertThatThrownBy(this::apply).hasMessageContaining("python has files open");
                },
                after(7000, () -> {
                    SimulatedAttachment held = sim.attachments().get(0);
                    fake.mounted.add(held.id());
                    fake.busy.add(held.instanceId());
                    first.get().interrupt();
                }));

        assertThat(fake.detachedWhileMounted).isEmpty();
        assertThat(cloud.attachedNodes()).containsExactlyElementsOf(fake.busy);
    }

    @Test
    void aDetachThatListingsDoNotShowYetFailsTheApplyEvenIfNodesMayFail() {
        sim.listLag(Duration.ofMillis(1500));
        fake.delay = () -> {
            if (fake.mounted.size() == 20) {
                fake.mounted.clear();
                sim.detach(sim.attachments().get(11).id());
            }
        };
        assertThatThrownBy(() ->
                        oci.apply(oci.plan(wanted.toBuilder().maxFailedNodes(3).build())))
                .isInstanceOf(ApplyFailedException.class)
                .hasMessageContaining("second writer");
        assertThat(sim.leftovers()).isEmpty();
    }

    @Test
    void aNodeThatIsTerminatedMeanwhileIsAFailedNodeAndNoSecondWriter() {
        sim.latency(Transition.TERMINATE, Duration.ZERO);
        fake.delay = () -> {
            if (fake.mounted.size() == 20) {
                sim.terminateInstance(nodes.get(3));
                sim.instances();
            }
        };
        Share share = oci.apply(oci.plan(wanted.toBuilder().maxFailedNodes(1).build()));

        assertThat(share.leftOut()).containsOnlyKeys(nodes.get(3));
        assertThat(share.leftOut().get(nodes.get(3))).contains("TERMINAT");
        assertThat(share.nodeIds()).hasSize(19);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCloneThatIsDeletedBeforeItIsAttachedFailsAtOnce(boolean recordVanishes) {
        sim.quirk(Quirk.DEAD_RECORDS_VANISH, recordVanishes).listLag(Duration.ofMillis(1500));
        AtomicReference<Instant> deleted = new AtomicReference<>();
        cloud.tap = call -> {
            if (call.body().toString().contains("instanceId") && deleted.compareAndSet(null, cloud.now())) {
                other.services()
                        .cloud()
                        .volumes()
                        .deleteOnce(sim.volumes().get(1).id());
            }
        };
        Multiattach onAClone = cloud.share(oci, nodes.subList(0, 2))
                .attachSource(false)
                .waitForHydration(true)
                .build();

        assertThatThrownBy(() -> oci.apply(oci.plan(onAClone)))
                .isInstanceOf(ApplyFailedException.class)
                .hasMessageContainingAll("was deleted", "second writer");
        assertThat(Duration.between(deleted.get(), cloud.now())).isLessThan(Duration.ofSeconds(10));
        assertThat(sim.leftovers()).isEmpty();
    }
}
