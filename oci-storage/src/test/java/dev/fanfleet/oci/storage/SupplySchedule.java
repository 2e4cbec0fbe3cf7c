package dev.fanfleet.oci.storage;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.core.DatasetSupply;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.testkit.Fault;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.Quirk;
import dev.fanfleet.testkit.SimulatedAttachment;
import dev.fanfleet.testkit.SimulatedVolume;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * One supply's life under random faults and quirks, in virtual time. Each call may be killed or interrupted, and is then
 * repeated or overtaken by the next. A failure names its seed.
 */
final class SupplySchedule {
    private static final Duration LAG = Duration.ofSeconds(4);
    private static final String PATH = "/mnt/data";

    /** The death of the process: from here on none of its requests or commands arrives. */
    private static final class Crash extends Error {
        private static final long serialVersionUID = 1L;
    }

    private final int seed;
    private final Random random;
    private final VirtualCloud cloud;
    private final OciSimulator sim;
    private final FakeNodes fake;
    private final OciStorage oci;
    private final List<String> nodes;
    private final int count;
    private final int readers;
    private final Multiattach wanted;
    private int stopped;

    SupplySchedule(int seed) {
        this.seed = seed;
        random = new Random(new SplittableRandom(seed).nextLong());
        cloud = new VirtualCloud(seed);
        sim = cloud.sim;
        fake = new FakeNodes(cloud);
        oci = cloud.client().nodeShells(fake::shell).settleTime(LAG).build();
        cloud.shortestSleep = Duration.ofSeconds(1);
        count = 1 + random.nextInt(6);
        readers = 1 + random.nextInt(4);
        nodes = new ArrayList<>(sim.addInstances(count + 3));
        Multiattach.Builder share = cloud.share(oci, nodes)
                .nodes(Nodes.granted(sim.compartmentId()))
                .mountAt(PATH)
                .readersPerVolume(readers)
                .expireAfter(Duration.ofMinutes(2));
        if (seed % 4 == 1) {
            share.dataset(cloud.load(cloud.volume("striped", 900, 2)));
        }
        if (seed % 3 == 1) {
            share.minThroughputPerNode(50 + seed % 600).tuneClones(true);
        }
        wanted = share.build();
    }

    /** Returns how many calls were killed or interrupted. */
    int run() {
        try (oci) {
            live();
            return stopped;
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError("seed " + seed + ": " + e.getMessage(), e);
        }
    }

    private void live() {
        List<String> before = sim.leftovers();
        cloud.sleep(Duration.ofMinutes(1));
        Stream.of(Quirk.values()).forEach(quirk -> sim.quirk(quirk, random.nextBoolean()));
        sim.listLag(LAG.multipliedBy(random.nextInt(2))).pageLimit(8 + random.nextInt(30));
        Fault.passing(random.nextDouble(0.2)).forEach(sim::inject);

        complete(supply -> supply.prepare(count));
        List<String> clones = cloneIds();
        assertThat(clones).allMatch(id -> sim.volume(id).hydrated());
        for (int attempt = random.nextInt(3); attempt >= 0; attempt--) {
            serveOneAttempt();
            assertThat(cloneIds()).as("the same clones").isEqualTo(clones);
        }
        if (random.nextBoolean()) {
            List<String> hosts = names(pick());
            tryOnce(supply -> supply.serve(hosts));
        }
        complete(DatasetSupply::release);

        assertThat(fake.detachedWhileMounted).as("detached while mounted").isEmpty();
        assertThat(sim.leftovers()).as("only what was there before is left").isEqualTo(before);
    }

    private void serveOneAttempt() {
        if (random.nextInt(3) == 0) {
            List<String> earlier = names(pick());
            tryOnce(supply -> supply.serve(earlier));
        }
        List<String> granted = pick();
        fake.reboot(granted.get(0));
        if (random.nextInt(4) == 0) {
            fake.unreachable.add(nodes.get(count));
        }
        complete(supply -> supply.serve(names(granted)));
        for (String node : granted) {
            assertThat(fake.mountedAt(node, PATH))
                    .as("each part is mounted")
                    .hasSize(wanted.dataset().parts())
                    .allMatch(held -> held.state().equals("ATTACHED"));
        }
        assertThat(sim.attachments().stream()
                        .filter(held -> granted.contains(held.instanceId()))
                        .collect(groupingBy(SimulatedAttachment::volumeId, counting())))
                .as("only clones are read, within their limit")
                .allSatisfy((volume, hosts) -> {
                    assertThat(cloneIds()).contains(volume);
                    assertThat(hosts).isLessThanOrEqualTo(readers);
                });
        assertThat(sim.attachments())
                .as("former hosts are detached or reported")
                .allMatch(held -> granted.contains(held.instanceId())
                        || cloud.events.stream()
                                .anyMatch(event -> event.message().contains(" keeps " + held.id())));

        complete(DatasetSupply::renew);
        if (random.nextBoolean()) {
            complete(supply -> supply.prepare(count));
            assertThat(granted)
                    .as("preparing disturbs no host")
                    .noneMatch(node -> fake.mountedAt(node, PATH).isEmpty());
        }
        if (random.nextBoolean()) {
            complete(supply -> supply.serve(List.of()));
            assertThat(sim.attachments()).allMatch(held -> fake.unreachable.contains(held.instanceId()));
        }
        fake.unreachable.clear();
    }

    private void complete(Consumer<DatasetSupply> call) {
        for (int tries = random.nextInt(3); tries > 0; tries--) {
            tryOnce(call);
        }
        cloud.events.clear();
        call.accept(oci.supply(wanted));
    }

    /** Ends the call at some request, or just before or after some command on a node. */
    private void tryOnce(Consumer<DatasetSupply> call) {
        AtomicInteger left = new AtomicInteger(random.nextInt(40));
        boolean interrupt = random.nextInt(5) == 0;
        Runnable step = () -> {
            int remaining = left.getAndDecrement();
            if (interrupt && remaining == 0) {
                Thread.currentThread().interrupt();
            } else if (!interrupt && remaining <= 0) {
                throw new Crash();
            }
        };
        cloud.tap = request -> step.run();
        fake.delay = step;
        // The SDK takes a crash inside a request for silence, so the pause before the retry ends the process.
        cloud.beforeSleep = () -> {
            if (left.get() < 0 && !interrupt) {
                throw new Crash();
            }
        };
        try {
            call.accept(oci.supply(wanted));
        } catch (Crash e) {
            stopped++;
        } catch (OperationInterruptedException e) {
            assertThat(Thread.currentThread().isInterrupted())
                    .as("the interrupt is kept")
                    .isTrue();
            stopped++;
        } finally {
            Thread.interrupted();
            cloud.tap = request -> {};
            fake.delay = () -> {};
            cloud.beforeSleep = () -> {};
        }
    }

    private List<String> pick() {
        Collections.shuffle(nodes, random);
        return List.copyOf(nodes.subList(0, count));
    }

    private List<String> names(List<String> ids) {
        return ids.stream().map(id -> sim.instance(id).name()).toList();
    }

    private List<String> cloneIds() {
        return sim.volumes().stream()
                .filter(volume -> volume.sourceId().isPresent())
                .map(SimulatedVolume::id)
                .toList();
    }
}
