package dev.fanfleet.oci.storage.internal.share.diff;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.Nodes;
import dev.fanfleet.oci.storage.Prices;
import dev.fanfleet.oci.storage.TestDatasets;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Capacity;
import dev.fanfleet.oci.storage.internal.cloud.Instance;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.share.label.ShareId;
import dev.fanfleet.oci.storage.internal.share.observe.ShareSnapshot;
import dev.fanfleet.oci.storage.internal.share.observe.WantedShare;
import dev.fanfleet.oci.storage.internal.share.step.Step;
import dev.fanfleet.oci.storage.internal.share.step.UnmountPolicy;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

/** The diff as a pure function: values in, steps out, and no cloud. */
class ShareDiffTest {
    private static final String DATASET = "dataset";
    private static final String LABEL = "fanfleet:1:run:mounted:never";
    private static final History PLAN = History.ofPlan(Set.of());

    private final Volume dataset = volume(DATASET, null, Map.of());
    private final List<Volume> volumes = new ArrayList<>(List.of(dataset));
    private final List<Attachment> attachments = new ArrayList<>();
    private final Multiattach.Builder description = Multiattach.builder()
            .name("run")
            .dataset(TestDatasets.of(dataset))
            .nodes(Nodes.instances(List.of()))
            .mountAt("/mnt/data");

    @Test
    void aNewShareIsClonedAndThenAttached() {
        assertThat(steps(diff(2, PLAN, "a", "b", "c", "d", "e")))
                .containsExactly(
                        "await dataset",
                        "create clone 1 from detached dataset",
                        "create clone 2 from detached dataset",
                        "attach a to dataset",
                        "attach d to dataset",
                        "attach b to clone 1",
                        "attach e to clone 1",
                        "attach c to clone 2");
    }

    @Test
    void aShareThatIsInPlaceIsOnlyMountedAndOnlyOnce() {
        attach("a", DATASET);
        attach("b", DATASET);

        assertThat(diff(2, PLAN, "a", "b").changesCloud()).isFalse();
        assertThat(steps(diff(2, PLAN, "a", "b"))).containsExactly("mount a", "mount b");
        History mountedA = new History(id -> false, Set.of(), Set.of("a@dataset"), Set.of(), Set.of());
        assertThat(steps(diff(2, mountedA, "a", "b"))).containsExactly("mount b");
        description.mountByHand(true);
        assertThat(steps(diff(2, PLAN, "a", "b"))).isEmpty();
    }

    @Test
    void growthFillsFreePlacesAndMovesNobody() {
        description.mountByHand(true);
        attach("a", DATASET);

        assertThat(steps(diff(2, PLAN, "a", "b", "c")))
                .containsExactly(
                        "await dataset", "create clone 1 from dataset", "attach c to dataset", "attach b to clone 1");
    }

    @Test
    void aResumeUsesTheCloneAndAwaitsTheAttachmentThatADeadProcessLeft() {
        description.mountByHand(true);
        addClone("old");
        attachments.add(attachment("a", DATASET, LABEL, Attachment.State.ATTACHING));

        assertThat(steps(diff(1, PLAN, "a", "b"))).containsExactly("await old", "attach b to old", "await a@dataset");
    }

    @Test
    void shrinkingRemovesOnlyWhatThePlanShowed() {
        description.mountByHand(true);
        attach("a", DATASET);
        attach("b", addClone("clone"));

        assertThat(steps(diff(1, PLAN, "a"))).containsExactly("detach b@clone REQUIRED", "delete clone");
        ShareChanges unapproved = diff(1, made(), "a");
        assertThat(steps(unapproved)).isEmpty();
        assertThat(unapproved.unapproved()).containsExactly("b@clone");
    }

    @Test
    void aNodeThatIsDownKeepsItsAttachmentAndItsClone() {
        description.mountByHand(true);
        attach("a", DATASET);
        attach("b", addClone("clone"));

        assertThat(steps(diff(1, History.ofPlan(Set.of("b")), "a", "b"))).isEmpty();
    }

    @Test
    void otherPeoplesReadersCountAndAreNeverRemoved() {
        attachments.add(attachment("x", DATASET, "fanfleet:1:rival:mounted:never", Attachment.State.ATTACHED));
        attachments.add(attachment("y", DATASET, "by hand", Attachment.State.ATTACHED));

        assertThat(steps(diff(2, PLAN, "a")))
                .containsExactly("await dataset", "create clone 1 from dataset", "attach a to clone 1");
        assertThat(RemovalDiff.steps(snapshot(), PLAN, held -> UnmountPolicy.REQUIRED))
                .isEmpty();
    }

    @Test
    void anAttachmentThatThisCallPutOverTheLimitMovesButAnOlderOneStays() {
        description.mountByHand(true);
        attachments.add(attachment("x", DATASET, "by hand", Attachment.State.ATTACHED));
        attach("a", DATASET);

        assertThat(steps(diff(1, PLAN, "a"))).isEmpty();
        assertThat(steps(diff(1, made(new History.Creation(DATASET, "a")), "a")))
                .containsExactly(
                        "detach a@dataset BEST_EFFORT",
                        "await dataset",
                        "create clone 1 from dataset",
                        "attach a to clone 1");
    }

    @Test
    void aRollbackRemovesWhatTheCallMadeAndNoMore() {
        attach("a", addClone("earlier"));
        attach("b", addClone("new"));
        attach("c", "new");
        History history = new History(
                id -> true,
                Set.of(
                        new History.Creation(DATASET, "new"),
                        new History.Creation("new", "b"),
                        new History.Creation("new", "c")),
                Set.of("b@new"),
                Set.of(),
                Set.of());

        assertThat(RemovalDiff.rollback(wanted(2, "a", "b", "c"), snapshot(), history))
                .map(ShareDiffTest::describe)
                .containsExactly("detach b@new REQUIRED", "detach c@new BEST_EFFORT", "delete new");
    }

    @Property(seed = "12", tries = 200)
    void doingTheStepsGivesAShareWhoseDiffIsEmpty(
            @ForAll @IntRange(min = 1, max = 60) int before,
            @ForAll @IntRange(max = 30) int dropped,
            @ForAll @IntRange(min = 1, max = 60) int after,
            @ForAll @IntRange(min = 1, max = 8) int limit) {
        volumes.retainAll(List.of(dataset));
        attachments.clear();
        perform(diff(limit, PLAN, nodes(0, before)));
        String[] nodes = nodes(dropped, dropped + after);

        ShareChanges changes = diff(limit, PLAN, nodes);
        assertThat(diff(limit, PLAN, nodes)).as("the same again").isEqualTo(changes);
        assertThat(changes.detached()).noneMatch(held -> List.of(nodes).contains(held.instanceId()));
        perform(changes);

        assertThat(diff(limit, PLAN, nodes).changesCloud()).isFalse();
        assertThat(attachments).map(Attachment::instanceId).containsExactlyInAnyOrder(nodes);
        assertThat(volumes)
                .allMatch(volume -> snapshot().attachmentsOf(volume.id()).size() <= limit);
        assertThat(snapshot().clones())
                .noneMatch(clone -> snapshot().attachmentsOf(clone.id()).isEmpty());
    }

    private void perform(ShareChanges changes) {
        attachments.removeAll(changes.detached());
        Map<String, String> created = new HashMap<>();
        for (Step step : changes.additions()) {
            if (step instanceof Step.CreateClone clone) {
                created.put(clone.key(), addClone("volume-" + volumes.size()));
            } else if (step instanceof Step.Attach attach) {
                attach(attach.node().id(), created.getOrDefault(attach.volumeKey(), attach.volumeKey()));
            }
        }
        volumes.removeIf(volume -> changes.deleted().contains(volume.id()));
    }

    private static String[] nodes(int from, int to) {
        return IntStream.range(from, to).mapToObj(n -> "n" + n).toArray(String[]::new);
    }

    private static History made(History.Creation... creations) {
        return new History(id -> false, Set.of(creations), Set.of(), Set.of(), Set.of());
    }

    private ShareChanges diff(int limit, History history, String... nodes) {
        return ShareDiff.between(wanted(limit, nodes), snapshot(), history);
    }

    private WantedShare wanted(int limit, String... nodes) {
        Map<String, Instance> instances = Stream.of(nodes)
                .collect(Collectors.toMap(
                        id -> id,
                        id -> new Instance(
                                id, "c", "ad", id, "VM", "RUNNING", true, false, Map.of(), Instance.Hardware.UNKNOWN)));
        return new WantedShare(
                description.readersPerVolume(limit).build(),
                List.of(dataset),
                new LinkedHashSet<>(List.of(nodes)),
                Map.of(),
                instances,
                Prices.list(),
                Capacity.UNKNOWN,
                true,
                List.of());
    }

    private ShareSnapshot snapshot() {
        return ShareSnapshot.of(new ShareId(DATASET, "run"), volumes, attachments);
    }

    private String addClone(String id) {
        volumes.add(
                volume(id, DATASET, Map.of("fanfleet-share", LABEL + ":" + DATASET, "fanfleet-share-parent", DATASET)));
        return id;
    }

    private void attach(String node, String volume) {
        attachments.add(attachment(node, volume, LABEL, Attachment.State.ATTACHED));
    }

    private static Volume volume(String id, String source, Map<String, String> tags) {
        return new Volume(
                id,
                "c",
                "ad",
                id,
                Volume.State.AVAILABLE,
                100,
                10,
                null,
                source,
                null,
                true,
                null,
                tags,
                Map.of(),
                Instant.EPOCH);
    }

    private Attachment attachment(String node, String volume, String name, Attachment.State state) {
        Instant created = Instant.ofEpochSecond(attachments.size());
        return new Attachment(
                node + "@" + volume, node, volume, "c", name, state, true, true, "/dev/x", false, false, null, created);
    }

    private static List<String> steps(ShareChanges changes) {
        return Stream.of(changes.detaches(), changes.additions(), changes.deletions(), changes.mounts())
                .flatMap(steps -> steps.stream().map(ShareDiffTest::describe))
                .toList();
    }

    private static String describe(Step step) {
        if (step instanceof Step.AwaitVolume volume) {
            return "await " + volume.id();
        } else if (step instanceof Step.CreateClone clone) {
            return "create " + clone.key() + " from " + (clone.parentDetached() ? "detached " : "") + clone.parentKey();
        } else if (step instanceof Step.Attach attach) {
            return "attach " + attach.node().id() + " to " + attach.volumeKey();
        } else if (step instanceof Step.AwaitAttachment attachment) {
            return "await " + attachment.attachmentId();
        } else if (step instanceof Step.Mount mount) {
            return "mount " + mount.node().id();
        } else if (step instanceof Step.Detach detach) {
            return "detach " + detach.attachment().id() + " " + detach.unmount();
        }
        return "delete " + ((Step.DeleteClone) step).id();
    }
}
