package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.fanfleet.core.CommandResult;
import dev.fanfleet.testkit.Fault;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.Quirk;
import dev.fanfleet.testkit.Transition;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Loads, revises, copies and deletes datasets under seeded faults, with a crash at a random request of each call. */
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

    @Test
    void aCopyLeavesNothingButTheTwoDatasets() {
        IntStream.range(0, 200)
                .parallel()
                .forEach(seed ->
                        assertThatCode(() -> copy(seed)).as("seed " + seed).doesNotThrowAnyException());
    }

    private static void copy(int seed) {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        VirtualCloud cloud = new VirtualCloud(seed);
        OciSimulator here = cloud.sim;
        OciSimulator there = seed % 2 == 0 ? here : cloud.addRegion("us-ashburn-1");
        cloud.shortestSleep = LAG;
        int parts = 1 + random.nextInt(3);
        Dataset source = cloud.load(cloud.volume("a", 300, parts));
        List<String> sourceIds = here.leftovers();
        DatasetCopy.Builder builder = DatasetCopy.builder()
                .source(source)
                .name("b")
                .availabilityDomain(there.availabilityDomains().get(1));
        DatasetCopy copy = (seed % 2 == 0 ? builder : builder.region("us-ashburn-1")).build();
        for (OciSimulator region : List.of(here, there)) {
            Stream.of(Quirk.values()).forEach(quirk -> region.quirk(quirk, random.nextBoolean()));
            Stream.of(Transition.values()).forEach(step -> region.latency(step, LAG.multipliedBy(random.nextInt(4))));
            region.listLag(LAG.multipliedBy(random.nextInt(2)));
            Fault.passing(random.nextDouble(0.1)).forEach(region::inject);
        }
        OciStorage oci = cloud.client().settleTime(LAG).build();

        if (seed % 3 == 0) {
            Transition spoilt = List.of(Transition.BACKUP, Transition.RESTORE, Transition.HYDRATE)
                    .get(random.nextInt(3));
            (spoilt == Transition.BACKUP ? here : there)
                    .inject(Fault.failed(spoilt).after(random.nextInt(parts)));
            assertThat(crashing(cloud, random, () -> oci.copy(copy)))
                    .isInstanceOfAny(Crash.class, CopyFailedException.class);
            throughACrash(cloud, random, () -> oci.cancelCopy(copy));
            assertThat(Stream.of(here, there).flatMap(region -> region.leftovers().stream()))
                    .hasSameElementsAs(sourceIds);
            List.of(here, there).forEach(OciSimulator::clearFaults);
        }
        throughACrash(cloud, random, () -> oci.copy(copy));

        assertThat(here.backups()).isEmpty();
        assertThat(there.backups()).isEmpty();
        assertThat(there.leftovers().stream()
                        .filter(id -> !sourceIds.contains(id))
                        .map(there::volume))
                .hasSize(parts)
                .allMatch(part ->
                        part.hydrated() && part.tags().get("fanfleet-dataset").startsWith("2:sealed:" + part.id()));
        assertThat(here.leftovers()).containsAll(sourceIds);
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
    private static Throwable crashing(VirtualCloud cloud, Random random, Runnable call) {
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
        return end;
    }

    private static void throughACrash(VirtualCloud cloud, Random random, Runnable call) {
        Throwable end = crashing(cloud, random, call);
        if (end instanceof Crash) {
            end = catchThrowable(call::run);
        }
        // A reply to the last seal may have been lost just before the crash.
        assertThat(end)
                .satisfiesAnyOf(
                        e -> assertThat(e).isNull(), e -> assertThat(e).isInstanceOf(DatasetExistsException.class));
    }
}
