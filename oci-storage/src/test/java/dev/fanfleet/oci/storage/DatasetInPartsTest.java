package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Event;
import dev.fanfleet.core.Size;
import dev.fanfleet.testkit.Fault;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.SimulatedAttachment;
import dev.fanfleet.testkit.VolumeSpec;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What happens in the cloud to a dataset on several volumes. {@link IscsiLabTest} has the stripe itself. */
class DatasetInPartsTest {
    private static final Content CONTENT = Content.command("download");

    private final VirtualCloud cloud = new VirtualCloud(15);
    private final OciSimulator sim = cloud.sim;
    private final FakeNodes fake = new FakeNodes(cloud);
    private final OciStorage oci = cloud.client().nodeShells(fake::shell).build();
    private final OciStorage loading = cloud.client()
            .nodeShells(node -> command -> CommandResult.of(0, "1 5", ""))
            .build();
    private final Loader loader = Loader.instance(sim.addInstances(1).get(0));
    private final DatasetVolume.Builder volume = cloud.volume("imagenet", 1000, 3);
    private final Dataset dataset = cloud.load(volume);
    private final List<String> parts = sim.leftovers();
    private final List<String> nodes = sim.addInstances(10);
    private final Multiattach.Builder wanted =
            cloud.share(oci, nodes).dataset(dataset).mountAt("/mnt/data");

    private Share apply() {
        return oci.apply(oci.plan(wanted.build()));
    }

    @Test
    void theSizeIsSplitAndEveryPartIsSealedAndLeadsToTheDataset() {
        assertThat(dataset).hasToString("imagenet (1002 GiB in 3 parts, 10 VPU/GB, " + parts.get(0) + ")");
        assertThat(parts).map(sim::volume).allMatch(part -> part.size().equals(Size.gibibytes(334)));
        assertThat(sim.volume(parts.get(2)).tags())
                .isEqualTo(Map.of(
                        "fanfleet-dataset",
                        "2:sealed:" + parts.get(2) + ":3/3:" + dataset.id(),
                        "fanfleet-dataset-name",
                        "imagenet"));
        assertThat(parts).map(oci::dataset).hasSize(3).containsOnly(dataset);
        assertThat(oci.findDataset(sim.compartmentId(), "imagenet")).contains(dataset);
        assertThatThrownBy(() -> cloud.load(volume)).isInstanceOf(DatasetExistsException.class);
    }

    @Test
    void everyNodeGetsEachPartOnceAndAllIsReleased() {
        cloud.events.clear();
        Share share = apply();

        assertThat(fake.mounted).hasSize(30);
        assertThat(share.cloneIds()).hasSize(3);
        assertThat(share.nodeIds()).containsExactlyInAnyOrderElementsOf(nodes);
        assertThat(sim.attachments())
                .filteredOn(held -> held.instanceId().equals(nodes.get(9)))
                .extracting(SimulatedAttachment::name)
                .containsExactlyInAnyOrder(Stream.of(1, 2, 3)
                        .map(part -> "fanfleet-share:2:run:mounted:never:" + part + ":" + dataset.id())
                        .toArray(String[]::new));
        assertThat(sim.requests("AttachVolume"))
                .as("each part takes a free path at once")
                .allMatch(request -> request.status() == 200);
        assertThatThrownBy(() -> oci.delete(dataset)).hasMessageContaining("while it is shared");

        share.close();

        assertThat(sim.leftovers()).isEqualTo(parts);
        assertThat(fake.detachedWhileMounted).isEmpty();
        assertThat(cloud.events)
                .extracting(Event::message)
                .contains("10 nodes attached", "10 nodes mounted", "10 nodes detached");
    }

    @Test
    void growsShrinksAndReplacesOneLostPart() {
        wanted.nodes(Nodes.instances(nodes.subList(0, 4)));
        apply();
        wanted.nodes(Nodes.instances(nodes.subList(1, 10))).allowShrink(true);
        assertThat(oci.plan(wanted.build()).toString())
                .contains("Attach 6 nodes, and keep 3 attached nodes")
                .containsOnlyOnce("DETACH");
        apply();

        SimulatedAttachment lost = sim.attachments().get(4);
        fake.mounted.remove(lost.id());
        sim.detach(lost.id());
        sim.clearRequests();
        apply();

        assertThat(cloud.changes())
                .singleElement()
                .matches(request -> request.body().contains(lost.name()));
        assertThat(fake.mounted).hasSize(27);
    }

    @Test
    void aShareIsFoundAndSweptOnlyWhenUnused() {
        wanted.expireAfter(Duration.ofHours(1));
        apply();
        cloud.sleep(Duration.ofHours(2));
        List<String> compartments = List.of(sim.compartmentId());

        assertThat(oci.shares(compartments)).singleElement().satisfies(share -> {
            assertThat(share.datasetId()).isEqualTo(dataset.id());
            assertThat(share.toString()).startsWith("run of imagenet: 10 nodes, 3 clones");
        });
        fake.busy.add(nodes.get(3));
        assertThat(oci.sweep(oci.planSweep(compartments))).isEmpty();
        fake.busy.clear();
        assertThat(oci.sweep(oci.planSweep(compartments))).hasSize(1);
        assertThat(sim.leftovers()).isEqualTo(parts);
    }

    @Test
    void aDatasetIsSharedAtOnceThoughListingsStillShowItsLoader() {
        sim.listLag(Duration.ofMillis(1900));
        wanted.dataset(cloud.load(cloud.volume("fresh", 100, 2)));

        assertThat(apply().nodeIds()).hasSize(10);
    }

    @Test
    void aNodeWithoutRoomForAllPartsIsAnObstacle() {
        IntStream.range(0, 30).forEach(n -> sim.addReader(sim.addVolume(), nodes.get(0)));

        assertThatThrownBy(this::apply)
                .isInstanceOf(ObstaclesException.class)
                .hasMessageContaining("has no room for 3 parts, with 30 of 32");
    }

    @Test
    void aRevisionClonesEachPartAndMustHaveAsMany() {
        DatasetVolume.Builder larger = cloud.volume("v2", 1500, 3);
        assertThatThrownBy(() ->
                        loading.revise(dataset, cloud.volume("v2", 1500, 1).build(), loader, CONTENT))
                .hasMessageContainingAll("parts", "must be the source's 3");

        Dataset revision = loading.revise(dataset, larger.build(), loader, CONTENT);

        assertThat(revision.size()).isEqualTo(Size.gibibytes(1500));
        assertThat(sim.leftovers().subList(3, 6))
                .map(id -> sim.volume(id).sourceId().orElseThrow())
                .isEqualTo(parts);
        loading.delete(dataset);
        assertThat(sim.leftovers()).map(oci::dataset).hasSize(3).containsOnly(revision);
    }

    @Test
    void aMissingPartIsNamedAndTheRestCanBeDeleted() {
        oci.services().cloud().volumes().deleteOnce(parts.get(1));
        assertThatThrownBy(this::apply).isInstanceOf(ObstaclesException.class).hasMessageContaining("lacks part 2");

        oci.services().cloud().volumes().deleteOnce(parts.get(0));
        oci.delete(oci.dataset(parts.get(2)));

        assertThat(sim.leftovers()).isEmpty();
    }

    @Test
    void deletingWarnsOfAPartThatItCannotFind() {
        oci.services().cloud().volumes().updateTags(parts.get(1), tags -> Map.of());

        oci.delete(dataset);

        assertThat(sim.leftovers()).containsExactly(parts.get(1));
        assertThat(cloud.events)
                .filteredOn(event -> event.kind() == Event.Kind.WARNING)
                .singleElement()
                .satisfies(event -> assertThat(event.message()).contains("2 of the 3 parts", "still billed"));
    }

    @Test
    void aLoaderWithoutRoomForAllPartsIsRefusedBeforeAnyIsCreated() {
        String crowded = sim.addInstances(1).get(0);
        IntStream.range(0, 30).forEach(n -> sim.addReader(sim.addVolume(), crowded));

        assertThatThrownBy(() -> loading.load(cloud.volume("next", 900, 3).build(), Loader.instance(crowded), CONTENT))
                .hasMessageContaining("has no room for 3 parts, with 30 of 32");
        assertThat(sim.leftovers()).isEqualTo(parts);
    }

    @Test
    void aCopyOfOnePartIsNeitherADatasetNorAPart() {
        VolumeSpec.Builder copy = VolumeSpec.builder();
        sim.volume(parts.get(1)).tags().forEach(copy::putTag);
        String copyId = sim.addVolume(copy.build());

        assertThatThrownBy(() -> oci.plan(
                        cloud.share(oci, nodes).dataset(oci.dataset(copyId)).build()))
                .hasMessageContaining("a copy of one part");
        apply().close();
        oci.delete(dataset);
        assertThat(sim.volume(copyId).state()).isEqualTo("AVAILABLE");
    }

    @Test
    void aLoadThatCouldNotCreateAllPartsResumesOnlyAsItBegan() {
        DatasetVolume.Builder next = cloud.volume("next", 1200, 4);
        sim.inject(Fault.forbidden().on("CreateVolume").after(2));
        assertThatThrownBy(() -> cloud.load(next)).isInstanceOf(LoadFailedException.class);
        Dataset unfinished = oci.dataset(sim.leftovers().get(4));

        assertThat(oci.findDataset(sim.compartmentId(), "next")).isEmpty();
        assertThatThrownBy(() -> oci.plan(wanted.dataset(unfinished).build())).hasMessageContaining("is not sealed");
        assertThatThrownBy(() -> cloud.load(cloud.volume("next", 1200, 3)))
                .hasMessageContaining("number of parts 4, not 3");
        assertThat(cloud.load(next).id()).isEqualTo(unfinished.id());
        assertThat(sim.leftovers()).hasSize(3 + 4);
    }

    @Test
    void valuesThatCannotHoldAreRefusedByName() {
        assertThat(cloud.volume("large", 100_000, 4).build().parts()).isEqualTo(4);
        assertThatThrownBy(cloud.volume("a", 100_000, 3)::build).hasMessageContainingAll("98,304", "more parts");
        assertThatThrownBy(cloud.volume("a", 100, 4)::build).hasMessageContainingAll("from 200", "4 parts");
        assertThatThrownBy(cloud.volume("a", 5000, 33)::build).hasMessageContaining("parts");
        assertThatThrownBy(wanted.device("/dev/oracleoci/oraclevdd")::build).hasMessageContainingAll("device", "parts");
    }
}
