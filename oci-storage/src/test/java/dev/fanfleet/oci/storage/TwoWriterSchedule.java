package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.testkit.Fault;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.Quirk;
import dev.fanfleet.testkit.SimulatedAttachment;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Two clients that write one share at once, with lagging lists, transient faults and a busy CPU. One applies. The other
 * releases, or applies and is interrupted, so that it rolls back. A failure names its seed.
 */
final class TwoWriterSchedule {
    enum Outcome {
        APPLIED,
        SECOND_WRITER_NAMED
    }

    private final int seed;
    private final Random random;
    private final VirtualCloud cloud;
    private final OciSimulator sim;
    private final FakeNodes nodes;
    private Thread applying;
    private Thread toInterrupt;
    private Instant interruptAt = Instant.MAX;
    private int requestsBeforeLastListing;
    private Outcome outcome;

    TwoWriterSchedule(int seed) {
        this.seed = seed;
        this.random = new Random(new SplittableRandom(seed).nextLong());
        this.cloud = new VirtualCloud(seed);
        this.sim = cloud.sim;
        this.nodes = new FakeNodes(cloud);
        cloud.shortestSleep = Duration.ofSeconds(1);
    }

    Outcome run() {
        try (OciStorage first = client();
                OciStorage second = client()) {
            race(first, second);
            return outcome;
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError("two writers, seed " + seed + ": " + e.getMessage(), e);
        }
    }

    private OciStorage client() {
        return cloud.client().nodeShells(nodes::shell).build();
    }

    private void race(OciStorage first, OciStorage second) {
        List<String> ids = sim.addInstances((seed % 10 == 0 ? 40 : 2) + random.nextInt(23));
        Multiattach.Builder builder = cloud.share(first, ids).readersPerVolume(2 + random.nextInt(7));
        if (seed % 4 == 1) {
            builder.dataset(cloud.load(cloud.volume("striped", 900, 2)));
        }
        List<String> dataset = sim.leftovers();
        if (random.nextInt(4) > 0) {
            builder.mountAt("/mnt/data");
        }
        Multiattach wanted = builder.build();
        if (random.nextInt(3) == 0) {
            first.apply(first.plan(builder.nodes(Nodes.instances(ids.subList(0, 1 + random.nextInt(ids.size()))))
                    .build()));
            cloud.sleep(Duration.ofMinutes(1));
        }
        disturb();
        Duration headStart = Duration.ofMillis(random.nextInt(25_000));
        boolean releases = random.nextInt(4) > 0;

        cloud.together(() -> apply(first, wanted), () -> {
            cloud.pause(headStart);
            interfere(second, wanted, releases);
        });

        assertThat(nodes.detachedWhileMounted).as("detached while mounted").isEmpty();
        first.release(wanted);
        assertThat(sim.leftovers()).as("left after a last release").isEqualTo(dataset);
        assertThat(nodes.mounted).as("still mounted").isEmpty();
    }

    private void disturb() {
        Stream.of(Quirk.values()).forEach(quirk -> sim.quirk(quirk, random.nextInt(3) == 0));
        sim.listLag(Duration.ofMillis(1500));
        Fault.passing(random.nextDouble(0.1)).forEach(sim::inject);
        nodes.delay = this::stall;
        cloud.tap = call -> {
            stall();
            Thread self = Thread.currentThread();
            if (self.equals(toInterrupt) && cloud.now().isAfter(interruptAt)) {
                toInterrupt = null;
                self.interrupt();
            }
            if (self.equals(applying) && call.path().toString().endsWith("/volumes")) {
                requestsBeforeLastListing = sim.requests().size();
            }
        };
    }

    private void stall() {
        cloud.pause(Duration.ofMillis(random.nextInt(40) == 0 ? random.nextInt(4000) : random.nextInt(60)));
    }

    private void apply(OciStorage oci, Multiattach wanted) {
        applying = Thread.currentThread();
        Instant start = cloud.now();
        try {
            Share share = oci.apply(oci.plan(wanted));
            assertThat(share.nodeIds())
                    .containsExactlyInAnyOrderElementsOf(wanted.nodes().source().ids());
            requireExists(share);
            outcome = Outcome.APPLIED;
        } catch (ApplyFailedException e) {
            assertThat(e).hasMessageContaining("second writer");
            outcome = Outcome.SECOND_WRITER_NAMED;
        }
        assertThat(Duration.between(start, cloud.now())).as("no long wait").isLessThan(Duration.ofMinutes(10));
    }

    /** No client can see the future, so only a detach sent during apply's very last requests may have been missed. */
    private void requireExists(Share share) {
        Map<String, SimulatedAttachment> alive =
                sim.attachments().stream().collect(Collectors.toMap(SimulatedAttachment::id, Function.identity()));
        List<String> detachedSince = sim.requests().stream()
                .skip(requestsBeforeLastListing)
                .filter(request -> request.operation().equals("DetachVolume"))
                .map(request -> request.target().replaceFirst(".*/", ""))
                .toList();
        assertThat(share.state().attachments())
                .as("a returned share exists")
                .allMatch(held -> detachedSince.contains(held.id())
                        || (alive.containsKey(held.id())
                                && alive.get(held.id()).state().equals("ATTACHED")));
    }

    private void interfere(OciStorage oci, Multiattach wanted, boolean releases) {
        try {
            if (releases) {
                oci.release(wanted);
            } else {
                toInterrupt = Thread.currentThread();
                interruptAt = cloud.now().plusMillis(random.nextInt(15_000));
                oci.apply(oci.plan(wanted));
            }
        } catch (FanfleetException e) {
            // This writer may lose the race in any way that it reports. What it did to the share is checked.
        }
    }
}
