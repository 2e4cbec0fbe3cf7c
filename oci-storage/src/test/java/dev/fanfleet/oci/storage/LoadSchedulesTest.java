package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.fanfleet.core.CommandResult;
import dev.fanfleet.testkit.Fault;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.Quirk;
import java.time.Duration;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Loads, revises and deletes a dataset in parts under seeded faults, with a crash at a random request of each call. */
class LoadSchedulesTest {
    private static final Content CONTENT = Content.command("download");
    private static final Duration LAG = Duration.ofSeconds(4);

    private static final class Crash extends Error {
        private static final long serialVersionUID = 1L;
    }

    @Test
    void everyPartIsMadeOnceAndNothingIsLeft() {
        IntStream.range(0, 200)
                .parallel()
                .forEach(seed ->
                        assertThatCode(() -> run(seed)).as("seed " + seed).doesNotThrowAnyException());
    }

    private static void run(int seed) {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        VirtualCloud cloud = new VirtualCloud(seed);
        OciSimulator sim = cloud.sim;
        cloud.shortestSleep = Duration.ofSeconds(1);
        OciStorage oci = cloud.client()
                .settleTime(LAG)
                .nodeShells(node -> command -> CommandResult.of(0, "1 5", ""))
                .build();
        int parts = 2 + random.nextInt(3);
        Loader loader = random.nextBoolean()
                ? Loader.instance(sim.addInstances(1).get(0))
                : Loader.temporary()
                        .image("ocid1.image.oc1.phx.a")
                        .subnet("ocid1.subnet.oc1.phx.a")
                        .sshPublicKey("ssh-ed25519 AAAA test")
                        .build();
        Stream.of(Quirk.values()).forEach(quirk -> sim.quirk(quirk, random.nextBoolean()));
        sim.listLag(LAG.multipliedBy(random.nextInt(2)));
        Fault.passing(random.nextDouble(0.1)).forEach(sim::inject);

        throughACrash(
                cloud, random, () -> oci.load(cloud.volume("a", 400, parts).build(), loader, CONTENT));
        Dataset source = requireWhole(cloud, oci, "a", parts, parts);
        throughACrash(
                cloud,
                random,
                () -> oci.revise(source, cloud.volume("b", 600, parts).build(), loader, CONTENT));
        Dataset revision = requireWhole(cloud, oci, "b", parts, 2 * parts);
        throughACrash(cloud, random, () -> oci.delete(source));
        cloud.sleep(Duration.ofMinutes(1));
        throughACrash(cloud, random, () -> oci.delete(revision));

        assertThat(sim.leftovers()).isEmpty();
    }

    private static Dataset requireWhole(VirtualCloud cloud, OciStorage oci, String name, int parts, int volumesInAll) {
        cloud.sleep(LAG);
        Dataset dataset = oci.findDataset(cloud.sim.compartmentId(), name).orElseThrow();
        assertThat(cloud.sim.leftovers()).hasSize(volumesInAll);
        assertThat(cloud.sim.volumes())
                .filteredOn(volume ->
                        volume.tags().getOrDefault("fanfleet-dataset", "").matches("2:sealed:.*:" + dataset.id()))
                .hasSize(parts);
        return dataset;
    }

    /** The SDK takes a crash inside a request for silence, so the pause before the retry ends the process. */
    private static void throughACrash(VirtualCloud cloud, Random random, Runnable call) {
        AtomicInteger left = new AtomicInteger(random.nextInt(120));
        Runnable crashIfDue = () -> {
            if (left.get() < 0) {
                throw new Crash();
            }
        };
        cloud.beforeSleep = crashIfDue;
        cloud.tap = request -> {
            left.decrementAndGet();
            crashIfDue.run();
        };
        Throwable end = catchThrowable(call::run);
        cloud.beforeSleep = () -> {};
        cloud.tap = request -> {};
        if (end instanceof Crash) {
            end = catchThrowable(call::run);
        }
        // A reply to the last seal may have been lost just before the crash.
        assertThat(end)
                .satisfiesAnyOf(
                        e -> assertThat(e).isNull(), e -> assertThat(e).isInstanceOf(DatasetExistsException.class));
    }
}
