package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.testkit.Fault;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.Quirk;
import dev.fanfleet.testkit.Transition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Random faults, quirks and crashes, in virtual time. A failure names its seed. */
class FaultSchedulesTest {
    private static final Duration LAG = Duration.ofSeconds(4);

    /** The death of the process: from here on none of its requests arrives. */
    private static final class Crash extends Error {
        private static final long serialVersionUID = 1L;
    }

    @Test
    void sharesSurviveFiveHundredSchedules() {
        Map<String, Long> outcomes = IntStream.range(0, 500)
                .mapToObj(seed -> run(seed, call -> {}))
                .collect(Collectors.groupingBy(outcome -> outcome, Collectors.counting()));
        assertThat(outcomes).containsKeys("applied", "failed", "crashed");
        assertThat(outcomes.get("applied")).isGreaterThan(250);
    }

    @Test
    void aFreshTokenForEachRetryIsCaught() {
        AtomicInteger fresh = new AtomicInteger();
        assertThatThrownBy(() -> IntStream.range(0, 500)
                        .forEach(seed -> run(
                                seed,
                                call -> call.headers().replace("opc-retry-token", "token-" + fresh.incrementAndGet()))))
                .hasMessageContaining("each clone is made once");
    }

    private static String run(int seed, Consumer<InProcessTransport.Call> bug) {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        VirtualCloud cloud = new VirtualCloud(seed);
        OciSimulator sim = cloud.sim;
        cloud.shortestSleep = Duration.ofSeconds(2);
        List<String> nodes = sim.addInstances(1 + random.nextInt(14));
        if (random.nextBoolean()) {
            sim.addReader(
                    cloud.datasetId,
                    random.nextBoolean() ? nodes.get(0) : sim.addInstances(1).get(0));
        }
        List<String> theirs = inventory(sim);
        List<String> names = new ArrayList<>();
        sim.onVolumeCreated(volume -> names.add(volume.name()));
        Stream.of(Quirk.values()).forEach(quirk -> sim.quirk(quirk, random.nextBoolean()));
        sim.listLag(LAG.multipliedBy(random.nextInt(2))).pageLimit(8 + random.nextInt(30));
        try (OciStorage oci = cloud.client()
                .settleTime(LAG)
                .waitLimit(Duration.ofSeconds(100))
                .build()) {
            Multiattach wanted = cloud.share(oci, nodes)
                    .readersPerVolume(1 + random.nextInt(5))
                    .attachSource(random.nextInt(4) > 0)
                    .waitForHydration(random.nextInt(4) == 0)
                    .maxFailedNodes(random.nextInt(2))
                    .build();
            Fault.passing(random.nextDouble(0.2)).forEach(sim::inject);
            Transition step = random.nextBoolean() ? Transition.CLONE : Transition.ATTACH;
            boolean lasting = random.nextInt(4) == 0;
            if (lasting) {
                sim.inject((random.nextInt(4) == 0 ? Fault.stuck(step) : Fault.failed(step))
                        .after(random.nextInt(3))
                        .times(1));
            }
            String outcome = "crashed";
            boolean crashed = false;
            for (int process = random.nextInt(3); process >= 0 && outcome.equals("crashed"); process--) {
                crashAfter(cloud, bug, process > 0 || random.nextInt(5) == 0 ? random.nextInt(60) : Integer.MAX_VALUE);
                try {
                    Share share = oci.apply(oci.plan(wanted));
                    List<String> served = new ArrayList<>(cloud.attachedNodes());
                    sim.attachments().stream()
                            .filter(held -> !held.name().startsWith("fanfleet:"))
                            .forEach(held -> served.remove(held.instanceId()));
                    served.removeAll(share.leftOut().keySet());
                    served.addAll(share.leftOut().keySet());
                    assertThat(served)
                            .as("seed %d: one attachment each", seed)
                            .containsExactlyInAnyOrderElementsOf(nodes);
                    outcome = "applied";
                } catch (ApplyFailedException e) {
                    assertThat(lasting)
                            .as("seed %d: passing faults are survived: %s", seed, e.getMessage())
                            .isTrue();
                    if (!crashed) {
                        assertThat(e.leftovers().keySet())
                                .as("seed %d: undone or reported", seed)
                                .containsAll(sim.leftovers());
                    }
                    outcome = "failed";
                } catch (Crash e) {
                    crashed = true;
                }
            }
            sim.clearFaults();
            Fault.passing(0.1).forEach(sim::inject);
            crashAfter(cloud, bug, random.nextInt(60));
            try {
                oci.release(wanted);
            } catch (Crash e) {
                crashAfter(cloud, bug, Integer.MAX_VALUE);
                oci.release(wanted);
            }
            assertThat(names).as("seed %d: each clone is made once", seed).doesNotHaveDuplicates();
            assertThat(inventory(sim))
                    .as("seed %d: only what was there before is left", seed)
                    .isEqualTo(theirs);
            return outcome;
        } catch (RuntimeException e) {
            throw new AssertionError("seed " + seed + ": " + e.getMessage(), e);
        }
    }

    private static void crashAfter(VirtualCloud cloud, Consumer<InProcessTransport.Call> bug, int requests) {
        AtomicInteger left = new AtomicInteger(requests);
        // The SDK takes a crash inside a request for silence, so the pause before the retry ends the process.
        cloud.beforeSleep = () -> {
            if (left.get() < 0) {
                throw new Crash();
            }
        };
        cloud.tap = bug.andThen(call -> {
            if (left.getAndDecrement() <= 0) {
                throw new Crash();
            }
        });
    }

    private static List<String> inventory(OciSimulator sim) {
        return Stream.concat(
                        sim.volumes().stream().map(volume -> volume.id() + volume.state() + volume.tags()),
                        sim.attachments().stream().map(held -> held.id() + held.state()))
                .toList();
    }
}
