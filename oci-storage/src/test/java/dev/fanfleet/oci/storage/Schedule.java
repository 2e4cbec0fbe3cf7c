package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.Size;
import dev.fanfleet.oci.storage.internal.plan.VolumeLimits;
import dev.fanfleet.testkit.Fault;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.Quirk;
import dev.fanfleet.testkit.SimulatedAttachment;
import dev.fanfleet.testkit.SimulatedVolume;
import dev.fanfleet.testkit.Transition;
import dev.fanfleet.testkit.VolumeSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One share's life under random faults, quirks, interrupts and crashes, in virtual time. A failure names its seed. */
final class Schedule {
    enum Outcome {
        APPLIED,
        FAILED,
        INTERRUPTED,
        CRASHED
    }

    private static final Duration LAG = Duration.ofSeconds(4);

    /** Enough nodes that some are mounted while others are still being attached. */
    private static final int LARGE = 70;

    private static final int NEVER = Integer.MAX_VALUE;

    /** The death of the process: from here on none of its requests arrives. */
    private static final class Crash extends Error {
        private static final long serialVersionUID = 1L;
    }

    private final int seed;
    private final Consumer<InProcessTransport.Call> bug;
    private final Random random;
    private final VirtualCloud cloud;
    private final OciSimulator sim;
    private final OciStorage oci;
    private final Set<String> mounted = new HashSet<>();
    private final List<String> detachedWhileMounted = new ArrayList<>();
    private final List<String> cloneNames = new ArrayList<>();
    private boolean lasting;
    private Dataset dataset;

    Schedule(int seed, Consumer<InProcessTransport.Call> bug) {
        this.seed = seed;
        this.bug = bug;
        this.random = new Random(new SplittableRandom(seed).nextLong());
        this.cloud = new VirtualCloud(seed);
        this.sim = cloud.sim;
        this.oci = cloud.client()
                .nodeShells(node -> command -> answer(node.id(), command))
                .settleTime(LAG)
                .waitLimit(Duration.ofSeconds(
                        large() || striped() ? 600 : 100)) // with more attachments, each waits for more
                .build();
        cloud.shortestSleep = Duration.ofSeconds(2);
    }

    Outcome run() {
        try (oci) {
            return live();
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError("seed " + seed + ": " + e.getMessage(), e);
        }
    }

    private Outcome live() {
        List<String> nodes = sim.addInstances((large() ? LARGE : 2) + random.nextInt(13));
        dataset = striped() ? cloud.load(cloud.volume("striped", 900, 2 + seed / 4 % 2)) : oci.dataset(cloud.datasetId);
        addBystanders(nodes);
        List<String> theirs = inventory();
        Multiattach.Builder share = cloud.share(oci, some(nodes))
                .readersPerVolume(1 + random.nextInt(5))
                .attachSource(random.nextInt(4) > 0)
                .waitForHydration(random.nextInt(4) == 0)
                .maxFailedNodes(random.nextInt(2))
                .dataset(dataset)
                .allowShrink(true);
        if (seed % 3 == 1) {
            share.minThroughputPerNode(50 + seed % 600).tuneClones(true);
        }
        if (random.nextBoolean()) {
            share.mountAt("/mnt/data");
        }
        watchAndDisturb();

        Outcome outcome = applyThroughCrashes(share.build());
        if (random.nextInt(3) == 0) {
            applyThroughCrashes(share.nodes(Nodes.instances(some(nodes))).build());
        }
        release(share.build());

        assertThat(cloneNames).as("each clone is made once").doesNotHaveDuplicates();
        assertThat(detachedWhileMounted).as("detached while mounted").isEmpty();
        assertThat(inventory()).as("only what was there before is left").isEqualTo(theirs);
        return outcome;
    }

    private boolean striped() {
        return seed % 4 == 1;
    }

    private boolean large() {
        return seed % 25 == 0;
    }

    private void addBystanders(List<String> nodes) {
        if (random.nextBoolean()) {
            sim.addReader(
                    dataset.id(),
                    random.nextBoolean() ? nodes.get(0) : sim.addInstances(1).get(0));
        }
        if (random.nextInt(4) == 0) {
            oci.apply(oci.plan(cloud.share(oci, nodes.subList(0, 2))
                    .name("rival")
                    .dataset(dataset)
                    .readersPerVolume(1)
                    .build()));
        }
        if (random.nextInt(4) == 0) {
            // Tags that name this share, inherited from a clone that is gone.
            sim.addVolume(VolumeSpec.builder()
                    .size(Size.gibibytes(1000))
                    .putTag("fanfleet-share", "fanfleet:1:run:attached:never:" + cloud.datasetId)
                    .putTag("fanfleet-share-parent", cloud.datasetId)
                    .build());
        }
        cloud.sleep(Duration.ofMinutes(1));
    }

    private void watchAndDisturb() {
        sim.onVolumeCreated(volume -> cloneNames.add(volume.name()));
        sim.onDetached(held -> {
            if (mounted.contains(held.instanceId())
                    && ours().noneMatch(other -> other.instanceId().equals(held.instanceId())
                            && part(other).equals(part(held)))) {
                detachedWhileMounted.add(held.id());
            }
        });
        Stream.of(Quirk.values()).forEach(quirk -> sim.quirk(quirk, random.nextBoolean()));
        sim.listLag(LAG.multipliedBy(random.nextInt(2))).pageLimit(8 + random.nextInt(30));
        Fault.passing(random.nextDouble(0.2)).forEach(sim::inject);
        lasting = random.nextInt(4) == 0;
        if (lasting) {
            breakOnce(Transition.CLONE, Transition.HYDRATE, Transition.ATTACH);
        }
    }

    private Outcome applyThroughCrashes(Multiattach wanted) {
        Outcome outcome = Outcome.CRASHED;
        for (int process = random.nextInt(3); process >= 0 && outcome == Outcome.CRASHED; process--) {
            strikeAfter(process > 0 || random.nextInt(5) == 0 ? random.nextInt(60) : NEVER, random.nextInt(5) == 0);
            outcome = apply(wanted);
        }
        return outcome;
    }

    private Outcome apply(Multiattach wanted) {
        List<String> before = sim.leftovers();
        cloud.events.clear();
        try {
            Share share = oci.apply(oci.plan(wanted));
            Thread.interrupted(); // one that came with the last request
            strikeAfter(NEVER, false);
            requireServed(wanted, share, before);
            return Outcome.APPLIED;
        } catch (ApplyFailedException e) {
            assertThat(lasting)
                    .as("passing faults are survived: %s", e.getMessage())
                    .isTrue();
            assertThat(sim.leftovers())
                    .as("undone or reported")
                    .allMatch(id -> before.contains(id) || e.leftovers().containsKey(id));
            return Outcome.FAILED;
        } catch (ObstaclesException e) {
            assertThat(lasting)
                    .as("passing faults are no obstacle: %s", e.getMessage())
                    .isTrue();
            return Outcome.FAILED;
        } catch (OperationInterruptedException e) {
            assertThat(Thread.interrupted()).as("the interrupt is kept").isTrue();
            assertThat(sim.leftovers())
                    .as("undone or reported")
                    .allMatch(id -> before.contains(id)
                            || String.valueOf(e.getMessage()).contains(id));
            return Outcome.INTERRUPTED;
        } catch (Crash e) {
            return Outcome.CRASHED;
        } finally {
            Thread.interrupted();
        }
    }

    private void requireServed(Multiattach wanted, Share share, List<String> before) {
        Set<String> leftOut = share.leftOut().keySet();
        List<String> named = wanted.nodes().source().ids();
        List<String> served =
                named.stream().filter(node -> !leftOut.contains(node)).toList();
        assertThat(share.leftOut()).as("left out").hasSizeLessThanOrEqualTo(lasting ? wanted.maxFailedNodes() : 0);
        assertThat(share.nodeIds()).containsExactlyInAnyOrderElementsOf(served);
        assertThat(ours().filter(held -> served.contains(held.instanceId())))
                .as("one read-only attachment of each part")
                .allMatch(held -> held.state().equals("ATTACHED") && held.readOnly())
                .extracting(held -> held.instanceId() + " reads " + partOnVolume(held.volumeId()))
                .containsExactlyInAnyOrderElementsOf(served.stream()
                        .flatMap(node ->
                                IntStream.rangeClosed(1, dataset.parts()).mapToObj(part -> node + " reads " + part))
                        .toList());
        if (wanted.mountAt().isPresent()) {
            assertThat(mounted).as("mounted").containsAll(served);
        }
        List<String> read =
                sim.attachments().stream().map(SimulatedAttachment::volumeId).toList();
        assertThat(ours().filter(held -> !before.contains(held.id())).map(SimulatedAttachment::volumeId))
                .as("the call put no volume over its limit")
                .allMatch(id -> read.stream().filter(id::equals).count()
                        <= wanted.readersPerVolume().orElseThrow());
        wanted.minThroughputPerNode()
                .ifPresent(throughput -> assertThat(
                                ours().map(SimulatedAttachment::volumeId).map(sim::volume))
                        .as("every node has its throughput")
                        .allMatch(volume -> dataset.parts()
                                        * new VolumeLimits(volume.size().toGibibytes(), volume.vpusPerGb())
                                                .kilobytesPerSecond()
                                >= 1000L
                                        * throughput
                                        * ours().filter(held -> held.volumeId().equals(volume.id())
                                                        && served.contains(held.instanceId()))
                                                .count()));
        List<String> surplus = Stream.concat(
                        clones().filter(id -> !read.contains(id)),
                        ours().filter(held -> !named.contains(held.instanceId()))
                                .map(SimulatedAttachment::id))
                .toList();
        if (!lasting) {
            assertThat(surplus)
                    .as("removed or reported")
                    .allMatch(id -> cloud.events.stream()
                            .anyMatch(event -> event.message().startsWith(id + " is not needed")));
        }
        if (!lasting && surplus.isEmpty()) {
            sim.clearRequests();
            oci.apply(oci.plan(wanted));
            assertThat(cloud.changes()).as("a second run changes nothing").isEmpty();
        }
    }

    private void release(Multiattach wanted) {
        sim.clearFaults();
        Fault.passing(0.1).forEach(sim::inject);
        boolean broken = random.nextInt(8) == 0;
        if (broken) {
            breakOnce(Transition.DETACH, Transition.DELETE_VOLUME);
        }
        strikeAfter(random.nextInt(60), false);
        try {
            oci.release(wanted);
            return;
        } catch (IncompleteReleaseException e) {
            assertThat(broken)
                    .as("passing faults are survived: %s", e.getMessage())
                    .isTrue();
            assertThat(Stream.concat(ours().map(SimulatedAttachment::id), clones()))
                    .as("released or reported")
                    .isSubsetOf(e.leftovers().keySet());
        } catch (Crash e) {
            // The next process finishes the job.
        }
        sim.clearFaults();
        strikeAfter(NEVER, false);
        oci.release(wanted);
    }

    private void breakOnce(Transition... steps) {
        Transition step = steps[random.nextInt(steps.length)];
        sim.inject((random.nextInt(4) == 0 ? Fault.stuck(step) : Fault.failed(step)).after(random.nextInt(3)));
    }

    private void strikeAfter(int requests, boolean interrupt) {
        AtomicInteger left = new AtomicInteger(requests);
        // The SDK takes a crash inside a request for silence, so the pause before the retry ends the process.
        cloud.beforeSleep = () -> {
            if (left.get() < 0 && !interrupt) {
                throw new Crash();
            }
        };
        cloud.tap = bug.andThen(call -> {
            int remaining = left.getAndDecrement();
            if (interrupt && remaining == 0) {
                Thread.currentThread().interrupt();
            } else if (!interrupt && remaining <= 0) {
                throw new Crash();
            }
        });
    }

    private CommandResult answer(String node, Command command) {
        if (command.arguments().contains("fanfleet-mount")) {
            mounted.add(node);
        } else if (command.arguments().contains("fanfleet-unmount")) {
            mounted.remove(node);
        }
        return CommandResult.of(0, "", "");
    }

    private List<String> some(List<String> nodes) {
        return nodes.subList(random.nextInt(nodes.size() / 2), nodes.size() - random.nextInt(nodes.size() / 2));
    }

    private Stream<SimulatedAttachment> ours() {
        return sim.attachments().stream().filter(held -> held.name().matches("fanfleet(:1|-share:2):run:.*"));
    }

    private String part(SimulatedAttachment held) {
        return partOnVolume(held.volumeId());
    }

    /** By the volume's descent, not by its label. */
    private String partOnVolume(String volumeId) {
        SimulatedVolume volume = sim.volume(volumeId);
        return volume.sourceId()
                .map(this::partOnVolume)
                .orElse(volume.name().replaceFirst(".*-part-(\\d)|.*", "$1").replaceFirst("^$", "1"));
    }

    private Stream<String> clones() {
        return sim.volumes().stream()
                .filter(volume -> cloneNames.contains(volume.name()))
                .map(SimulatedVolume::id);
    }

    private List<String> inventory() {
        return Stream.concat(
                        sim.volumes().stream().map(volume -> volume.id() + volume.state() + volume.tags()),
                        sim.attachments().stream().map(held -> held.id() + held.state()))
                .toList();
    }
}
