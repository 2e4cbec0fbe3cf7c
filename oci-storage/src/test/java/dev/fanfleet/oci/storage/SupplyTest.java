package dev.fanfleet.oci.storage;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.DatasetSupply;
import dev.fanfleet.core.Event;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.HostUnreachableException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Mount;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.Size;
import dev.fanfleet.testkit.Fault;
import dev.fanfleet.testkit.InstanceSpec;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.Quirk;
import dev.fanfleet.testkit.SimulatedAttachment;
import dev.fanfleet.testkit.SimulatedRequest;
import dev.fanfleet.testkit.SimulatedVolume;
import dev.fanfleet.testkit.Transition;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each call gets a supply of its own, as if from a fresh process. */
class SupplyTest {
    private static final String PATH = "/mnt/data";

    private final VirtualCloud cloud = new VirtualCloud(15);
    private final OciSimulator sim = cloud.sim;
    private final FakeNodes fake = new FakeNodes(cloud);
    private final OciStorage oci = cloud.client().nodeShells(fake::shell).build();
    private final List<String> nodes = sim.addInstances(40);
    private final Multiattach.Builder wanted =
            cloud.share(oci, nodes).nodes(Nodes.granted(sim.compartmentId())).mountAt(PATH);

    private DatasetSupply supply() {
        return oci.supply(wanted.build());
    }

    private static List<String> hosts(int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(index -> "node-" + (index + 1))
                .toList();
    }

    private List<String> served(String path) {
        return nodes.stream()
                .filter(node -> !fake.mountedAt(node, path).isEmpty())
                .toList();
    }

    private List<SimulatedVolume> clones() {
        return sim.volumes().stream()
                .filter(volume -> volume.sourceId().isPresent())
                .toList();
    }

    private Collection<Long> readers() {
        return sim.attachments().stream()
                .collect(groupingBy(SimulatedAttachment::volumeId, counting()))
                .values();
    }

    private List<String> warnings() {
        return cloud.events.stream()
                .filter(event -> event.kind() == Event.Kind.WARNING)
                .map(Event::message)
                .toList();
    }

    /** In virtual time. */
    private Duration timeOf(Runnable call) {
        long start = cloud.nanoTime();
        call.run();
        return Duration.ofNanos(cloud.nanoTime() - start);
    }

    private void prepareAndServe(int count) {
        supply().prepare(count);
        supply().serve(hosts(0, count));
    }

    @Test
    void theDataFollowsTheJobOnTheSameClones() {
        supply().prepare(20);
        List<String> clones = sim.leftovers();
        assertThat(clones()).hasSize(3).allMatch(SimulatedVolume::hydrated);
        assertThat(sim.attachments()).isEmpty();

        supply().serve(hosts(0, 20));
        assertThat(readers()).containsExactlyInAnyOrder(7L, 7L, 6L);
        supply().serve(hosts(15, 35));
        assertThat(served(PATH)).isEqualTo(nodes.subList(15, 35));
        assertThat(sim.attachments()).hasSize(20).allMatch(held -> clones.contains(held.volumeId()));
        assertThat(sim.requests("AttachVolume")).hasSize(35);

        supply().serve(List.of());
        assertThat(sim.leftovers()).isEqualTo(clones);
        supply().release();
        assertThat(sim.leftovers()).isEmpty();
        assertThat(sim.requests("CreateVolume")).hasSize(3);
        assertThat(fake.detachedWhileMounted).isEmpty();
        assertThat(warnings()).isEmpty();
    }

    @Test
    void theMountIsThatOfAPlainShareAndMakesNothing() {
        for (Dataset dataset : List.of(oci.dataset(cloud.datasetId), cloud.load(cloud.volume("sealed", 50, 1)))) {
            sim.clearRequests();
            wanted.dataset(dataset).mountAt("/mnt//data/");
            Mount mount = supply().mount();
            assertThat(cloud.changes()).isEmpty();
            try (Share share = oci.apply(oci.plan(wanted.build().toBuilder()
                    .nodes(Nodes.instances(nodes.subList(0, 1)))
                    .build()))) {
                assertThat(mount.toBuilder().addHosts("node-1").build()).isEqualTo(share.mount());
            }
        }
    }

    @Test
    void preparingAgainChangesNothingAndGrowingLeavesServedHostsAlone() {
        prepareAndServe(12);
        sim.clearRequests();
        supply().prepare(12);
        supply().prepare(1);
        assertThat(cloud.changes()).isEmpty();

        supply().prepare(40);
        assertThat(cloud.changes())
                .extracting(SimulatedRequest::operation)
                .containsOnly("CreateVolume")
                .hasSize(3);
        assertThat(served(PATH)).hasSize(12);
        supply().serve(hosts(0, 40));
        assertThat(readers()).containsOnly(8L);

        supply().serve(List.of());
        supply().prepare(9);
        assertThat(clones()).hasSize(2);
    }

    @Test
    void aFaultyCloneIsReplacedByTheNextPrepare() {
        sim.inject(Fault.failed(Transition.HYDRATE));
        assertThatThrownBy(() -> supply().prepare(16)).hasMessageContaining("FAULTY");

        supply().prepare(16);
        assertThat(clones()).hasSize(2).allMatch(clone -> clone.state().equals("AVAILABLE") && clone.hydrated());
    }

    @Test
    void tunedClonesOfPartsAreThoseThatAPlanWouldMake() {
        wanted.dataset(cloud.load(cloud.volume("striped", 1000, 2)))
                .minThroughputPerNode(700)
                .tuneClones(true)
                .putCloneTag("cost", "42");
        prepareAndServe(6);
        List<String> made = clones().stream()
                .map(clone -> clone.size() + " " + clone.vpusPerGb())
                .toList();
        assertThat(clones()).allMatch(clone -> "42".equals(clone.tags().get("cost")));
        assertThat(nodes.subList(0, 6))
                .allMatch(node -> fake.mountedAt(node, PATH).size() == 2);
        List<Long> readers = List.copyOf(readers());
        supply().release();

        oci.apply(oci.plan(wanted.nodes(Nodes.instances(nodes.subList(0, 6)))
                .attachSource(false)
                .build()));
        assertThat(clones())
                .extracting(clone -> clone.size() + " " + clone.vpusPerGb())
                .isEqualTo(made);
        assertThat(readers()).containsExactlyInAnyOrderElementsOf(readers);
    }

    @Test
    void hostsThatCannotReadAtThePlannedSpeedAreServedWithAWarning() {
        sim.addInstance(InstanceSpec.builder().name("small").shape("VM.GPU3.1").build());
        wanted.minThroughputPerNode(1000).tuneClones(true);
        supply().prepare(1);
        supply().serve(List.of("small"));

        assertThat(fake.mounted).hasSize(1);
        assertThat(String.join(" ", warnings())).contains("single path", "at most 480 MB/s");
    }

    @Test
    void whatCannotBeHonouredIsRefusedByName() {
        Multiattach good = wanted.build();
        Map<String, Multiattach.Builder> refused = Map.of(
                "Nodes.granted", good.toBuilder().nodes(Nodes.instances(nodes)),
                "mountAt", cloud.share(oci, nodes).nodes(good.nodes()),
                "mountByHand", good.toBuilder().mountByHand(true),
                "maxFailedNodes", good.toBuilder().maxFailedNodes(1));
        refused.forEach((name, bad) -> assertThatThrownBy(() -> oci.supply(bad.build()))
                .isInstanceOf(InvalidValueException.class)
                .hasMessageContaining(name));
        assertThatThrownBy(() -> cloud.client().build().supply(good)).hasMessageContaining("nodeShells");
        assertThatThrownBy(() -> supply().prepare(0)).isInstanceOf(InvalidValueException.class);

        sim.capacityLimit(Size.gibibytes(2500));
        assertThatThrownBy(() -> supply().prepare(16))
                .isInstanceOf(ObstaclesException.class)
                .hasMessageContaining("2 new clones");
        assertThat(cloud.changes()).isEmpty();

        wanted.chap(true);
        assertThatThrownBy(() -> prepareAndServe(1)).hasMessageContaining("chap applies to iSCSI");
    }

    @Test
    void theDescriptionIsOneLineThatTellsEveryOptionApart() {
        Multiattach base = wanted.build();
        List<UnaryOperator<Multiattach.Builder>> options = List.of(
                share -> share,
                share -> share.name("other"),
                share -> share.dataset(oci.dataset(sim.addVolume())),
                share -> share.nodes(Nodes.granted(sim.addCompartment())),
                share -> share.nodes(base.nodes().mappedBy(host -> host)),
                share -> share.mountAt("/mnt/other"),
                share -> share.readersPerVolume(2),
                share -> share.minThroughputPerNode(100),
                share -> share.minThroughputPerNode(100).tuneClones(true),
                share -> share.cloneVpusPerGb(20),
                share -> share.cloneSize(Size.gibibytes(2000)),
                share -> share.cloneCompartment(sim.addCompartment()),
                share -> share.device("/dev/oracleoci/oraclevdd"),
                share -> share.iscsiOnVms(true),
                share -> share.chap(true),
                share -> share.agentLogin(true),
                share -> share.requireEncryptionInTransit(true),
                share -> share.unreachableNodes(UnreachableNodes.DETACH),
                share -> share.expireAfter(Duration.ofHours(1)),
                share -> share.putCloneTag("a", "two\nlines"),
                share -> share.putCloneDefinedTag("a.b", "c"));

        assertThat(options.stream()
                        .map(option -> oci.supply(option.apply(base.toBuilder()).build())
                                .describe()))
                .doesNotHaveDuplicates()
                .noneMatch(line -> line.contains("\n"));
        assertThat(oci.supply(base.toBuilder()
                                .putCloneTag("b", "2")
                                .putCloneTag("a", "1")
                                .build())
                        .describe())
                .isEqualTo(
                        "<b>net</b> at /mnt/data, as the share run of " + cloud.datasetId + " on the hosts granted in "
                                + sim.compartmentId() + " (expireAfter 4 h, cloneTag a=1, cloneTag b=2)");
    }

    @Test
    void servingWaitsOnlyForTheAttachAlsoWhileFormerHostsLeave() {
        supply().prepare(8);

        assertThat(timeOf(() -> supply().serve(hosts(0, 8)))).isLessThan(Duration.ofMillis(3500));
        assertThat(timeOf(() -> supply().serve(hosts(8, 16)))).isLessThan(Duration.ofMillis(3500));
    }

    @Test
    void aThousandHostsTakeOneRequestEachAndAFewListings() {
        sim.addInstances(1024 - nodes.size());
        cloud.shortestSleep = Duration.ofSeconds(1);
        DatasetSupply supply = cloud.client()
                .nodeShells(node -> command -> CommandResult.of(0, "", ""))
                .build()
                .supply(wanted.build());
        supply.prepare(1024);
        sim.clearRequests();

        supply.serve(hosts(0, 1024));

        assertThat(readers()).hasSize(128).containsOnly(8L);
        assertThat(sim.requests().size()).isBetween(1024, 1024 + 30);
    }

    @Test
    void aRebootedHostIsMountedAgain() {
        prepareAndServe(3);
        fake.reboot(nodes.get(1));
        sim.clearRequests();

        supply().serve(hosts(0, 3));

        assertThat(served(PATH)).isEqualTo(nodes.subList(0, 3));
        assertThat(cloud.changes()).isEmpty();
    }

    @Test
    void anUnreachableFormerHostIsReportedAndLeavesItsPlaceToANewOne() {
        prepareAndServe(8);
        fake.unreachable.add(nodes.get(0));

        supply().serve(List.of());
        supply().serve(hosts(1, 9));
        supply().prepare(8);

        assertThat(warnings())
                .hasSize(2)
                .allMatch(line -> line.contains("former host node-1 ") && line.contains("timed out"));
        assertThat(readers()).containsExactly(9L);
        assertThat(clones()).hasSize(1);
        fake.unreachable.clear();
        supply().serve(hosts(1, 9));
        assertThat(served(PATH)).isEqualTo(nodes.subList(1, 9));
    }

    @Test
    void onACloneAtOcisLimitFormerHostsLeaveFirst() {
        sim.addInstances(30);
        sim.quirk(Quirk.LIMITS_ANSWER_400, true);
        wanted.readersPerVolume(32);
        prepareAndServe(32);
        supply().serve(hosts(2, 34));
        fake.unreachable.add(nodes.get(2));

        assertThatThrownBy(() -> supply().serve(hosts(3, 35)))
                .isExactlyInstanceOf(FanfleetException.class)
                .hasMessageContainingAll("node-3 ", "unreachableNodes(DETACH)");

        wanted.unreachableNodes(UnreachableNodes.DETACH);
        supply().serve(hosts(3, 35));
        assertThat(served(PATH)).isEqualTo(nodes.subList(3, 35));
    }

    @Test
    void aFormerHostThatCannotBeDetachedHoldsNewHostsUpOnlyBriefly() {
        prepareAndServe(3);
        fake.busy.add(nodes.get(0));
        sim.quirk(Quirk.NO_DETACH_FROM_STOPPED_INSTANCE, true).stopInstance(nodes.get(1));
        fake.reboot(nodes.get(1));

        assertThat(timeOf(() -> supply().serve(hosts(3, 6)))).isLessThan(Duration.ofSeconds(6));

        assertThat(cloud.attachedNodes())
                .containsExactlyInAnyOrder(
                        Stream.of(0, 1, 3, 4, 5).map(nodes::get).toArray(String[]::new));
        assertThat(warnings()).hasSize(2).allMatch(line -> line.startsWith("The former host"));
        assertThatThrownBy(() -> supply().serve(List.of()))
                .isInstanceOfSatisfying(
                        IncompleteReleaseException.class,
                        e -> assertThat(e.leftovers().values())
                                .singleElement()
                                .asString()
                                .contains("python has files open"));
        assertThat(fake.detachedWhileMounted).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"unreachable", "stopped", "terminated", "attach fails"})
    void aNewHostThatFailsIsNamedAsTheSchedulerNamesIt(String how) {
        supply().prepare(2);
        List<String> clones = sim.leftovers();
        String bad = nodes.get(1);
        switch (how) {
            case "unreachable" -> fake.unreachable.add(bad);
            case "stopped" -> sim.stopInstance(bad);
            case "terminated" -> sim.terminateInstance(bad);
            default -> sim.inject(Fault.failed(Transition.ATTACH).after(1));
        }

        assertThatThrownBy(() -> supply().serve(List.of("node-1", "NODE-2")))
                .isInstanceOfSatisfying(
                        HostUnreachableException.class,
                        e -> assertThat(e.host()).isEqualTo("NODE-2"));

        assertThat(sim.leftovers()).containsAll(clones);
        supply().serve(List.of("node-1", "node-3"));
        assertThat(served(PATH)).containsExactly(nodes.get(0), nodes.get(2));
        supply().release();
        assertThat(sim.leftovers()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"AttachVolume", "ListVnicAttachments"})
    void noHostIsBlamedForAMissingPermission(String operation) {
        supply().prepare(2);
        sim.inject(Fault.forbidden().on(operation).always());

        assertThatThrownBy(() -> supply().serve(hosts(0, 2)))
                .isNotInstanceOf(HostUnreachableException.class)
                .hasMessageContaining("404");
    }

    @Test
    void anInterruptedServeKeepsTheClones() {
        supply().prepare(9);
        cloud.beforeSleep = () -> Thread.currentThread().interrupt();

        assertThatThrownBy(() -> supply().serve(hosts(0, 9))).isInstanceOf(OperationInterruptedException.class);

        assertThat(Thread.interrupted()).isTrue();
        assertThat(clones()).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void servingSaysSoWhenTheClonesAreGoneOrTooFew(int listLag) {
        supply().prepare(8);
        assertThatThrownBy(() -> supply().serve(hosts(0, 9)))
                .isExactlyInstanceOf(FanfleetException.class)
                .hasMessageContaining("too few for 9 hosts");

        cloud.sleep(Duration.ofHours(5));
        assertThat(oci.sweep(oci.planSweep(List.of(sim.compartmentId())))).hasSize(1);
        sim.listLag(Duration.ofSeconds(listLag));
        assertThatThrownBy(() -> supply().serve(hosts(0, 8)))
                .isExactlyInstanceOf(FanfleetException.class)
                .hasMessageContaining("clones are gone");
        supply().serve(List.of());
        assertThat(sim.leftovers()).isEmpty();
    }

    @Test
    void aMountPointThatAnotherRunHoldsIsAwaitedForALimitedTime() {
        DatasetSupply other =
                oci.supply(wanted.build().toBuilder().name("other").build());
        other.prepare(1);
        other.serve(hosts(0, 1));
        List<String> theirs = List.copyOf(fake.mounted);
        supply().prepare(2);

        Duration waited = timeOf(() -> assertThatThrownBy(() -> supply().serve(hosts(0, 2)))
                .isInstanceOfSatisfying(
                        HostUnreachableException.class,
                        e -> assertThat(e.host()).isEqualTo("node-1"))
                .hasMessageContaining("already holds"));
        assertThat(waited).isBetween(Duration.ofMinutes(3), Duration.ofMinutes(4));
        supply().serve(List.of());
        assertThat(fake.mounted).containsExactlyElementsOf(theirs);

        cloud.together(() -> supply().serve(hosts(0, 2)), () -> {
            cloud.pause(Duration.ofSeconds(40));
            other.serve(List.of());
        });
        assertThat(fake.mountedAt(nodes.get(0), PATH))
                .singleElement()
                .matches(held -> held.name().contains(":run:"));
    }

    @Test
    void theReleaseRemovesAllOfDeadHostsAndWaitsBrieflyForABusyOne() {
        prepareAndServe(4);
        fake.unreachable.addAll(nodes.subList(0, 3));
        sim.stopInstance(nodes.get(1));
        sim.terminateInstance(nodes.get(2));
        fake.busy.add(nodes.get(3));

        assertThatThrownBy(() -> supply().release())
                .isInstanceOf(IncompleteReleaseException.class)
                .hasMessageContaining("python has files open");
        assertThat(cloud.attachedNodes()).containsExactly(nodes.get(3));
        assertThat(warnings()).singleElement().asString().contains("node-1 ", "detached without unmounting");

        cloud.together(() -> supply().release(), () -> {
            cloud.pause(Duration.ofSeconds(10));
            fake.busy.clear();
        });
        assertThat(sim.leftovers()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void severalSuppliesServeTheSameHostsAtOnce(boolean oneOperationAtATime) {
        sim.quirk(Quirk.ONE_OPERATION_PER_INSTANCE_AT_A_TIME, oneOperationAtATime)
                .listLag(Duration.ofSeconds(2));
        List<Dataset> datasets = List.of(
                oci.dataset(cloud.datasetId),
                oci.dataset(sim.addVolume()),
                cloud.load(cloud.volume("striped", 100, 2)));
        List<String> before = sim.leftovers();

        cloud.together(datasets.stream()
                .map(dataset -> oci.supply(wanted.dataset(dataset)
                        .mountAt("/mnt/" + datasets.indexOf(dataset))
                        .build()))
                .<Runnable>map(supply -> () -> {
                    supply.prepare(9);
                    for (int first : List.of(0, 5)) {
                        supply.serve(hosts(first, first + 9));
                        assertThat(served(supply.mount().path())).isEqualTo(nodes.subList(first, first + 9));
                    }
                    supply.release();
                })
                .toArray(Runnable[]::new));

        assertThat(sim.leftovers()).isEqualTo(before);
        assertThat(fake.detachedWhileMounted).isEmpty();
    }
}
