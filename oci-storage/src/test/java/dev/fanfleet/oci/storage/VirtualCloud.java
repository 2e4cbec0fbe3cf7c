package dev.fanfleet.oci.storage;

import com.oracle.bmc.auth.AbstractAuthenticationDetailsProvider;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Event;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.oci.storage.internal.cloud.DirectExecutor;
import dev.fanfleet.testkit.InProcess;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.SimulatedAttachment;
import dev.fanfleet.testkit.SimulatedRequest;
import dev.fanfleet.testkit.Transition;
import dev.fanfleet.testkit.VolumeSpec;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;

/** A simulator and its clients in virtual time, one thread at a time: the same seed gives the same run. */
final class VirtualCloud implements Timekeeper {
    final OciSimulator sim;
    final String datasetId;
    final List<Event> events = new ArrayList<>();
    Consumer<InProcessTransport.Call> tap = call -> {};
    Runnable beforeSleep = () -> {};
    /** Oversleeping thins the polls out. */
    Duration shortestSleep = Duration.ZERO;

    private final Map<String, OciSimulator> regions = new HashMap<>();
    private final Random random;
    private long nanos;
    private final VirtualTimeScheduler threads = new VirtualTimeScheduler(time -> nanos = time);

    VirtualCloud(long seed) {
        random = new Random(seed);
        sim = InProcess.simulator(OciSimulator.builder().clock(this::now).seed(seed))
                .latency(Transition.CLONE, Duration.ofSeconds(2))
                .latency(Transition.HYDRATE, Duration.ofSeconds(10))
                .latency(Transition.ATTACH, Duration.ofSeconds(3))
                .latency(Transition.DETACH, Duration.ofSeconds(2))
                .capacityLimit(Size.tebibytes(1000));
        datasetId = sim.addVolume(VolumeSpec.builder()
                .name("<b>net</b>")
                .size(Size.gibibytes(1000))
                .putTag("team", "vision")
                .build());
    }

    OciSimulator addRegion(String name) {
        return regions.computeIfAbsent(name, sim::addRegion);
    }

    OciStorage.Builder client() {
        return client(sim);
    }

    OciStorage.Builder client(OciSimulator region) {
        OciStorage.Builder builder = OciStorage.builder()
                .credentials(new AbstractAuthenticationDetailsProvider() {})
                .endpoint(URI.create("http://127.0.0.1"))
                .requestsPerSecond(Integer.MAX_VALUE)
                .listener(events::add);
        builder.settings.transport = InProcessTransport.to(region, call -> tap.accept(call));
        regions.forEach((name, other) ->
                builder.settings.otherEndpoints.put(name, InProcessTransport.to(other, call -> tap.accept(call))));
        builder.settings.time = this;
        builder.settings.random = random;
        builder.settings.pool = size -> new DirectExecutor();
        return builder;
    }

    Multiattach.Builder share(OciStorage oci, List<String> nodes) {
        return Multiattach.builder().name("run").dataset(oci.dataset(datasetId)).nodes(Nodes.instances(nodes));
    }

    DatasetVolume.Builder volume(String name, int gigabytes, int parts) {
        return DatasetVolume.builder()
                .name(name)
                .compartment(sim.compartmentId())
                .availabilityDomain(sim.availabilityDomain())
                .size(Size.gibibytes(gigabytes))
                .parts(parts);
    }

    /** Loads through a loader that runs nothing. */
    Dataset load(DatasetVolume.Builder volume) {
        try (OciStorage oci = client().nodeShells(node -> command -> CommandResult.of(0, "1 5", ""))
                .build()) {
            return oci.load(volume.build(), Loader.instance(sim.addInstances(1).get(0)), Content.command("download"));
        }
    }

    List<SimulatedRequest> changes() {
        return sim.requests().stream().filter(SimulatedRequest::changing).toList();
    }

    List<String> attachedNodes() {
        return sim.attachments().stream()
                .filter(held -> held.state().equals("ATTACHED"))
                .map(SimulatedAttachment::instanceId)
                .toList();
    }

    @Override
    public Instant now() {
        return Instant.parse("2030-01-01T00:00:00Z").plusNanos(nanos);
    }

    @Override
    public long nanoTime() {
        return nanos;
    }

    @Override
    public void sleep(Duration duration) {
        beforeSleep.run();
        if (Thread.currentThread().isInterrupted()) {
            throw new OperationInterruptedException("Interrupted while waiting", null);
        }
        pause(duration.compareTo(shortestSleep) < 0 ? shortestSleep : duration);
    }

    /** Lets time pass whatever the interrupt flag says, as on a busy CPU. */
    void pause(Duration duration) {
        threads.sleepUntil(nanos + duration.toNanos());
    }

    /** Runs the tasks side by side, until all have ended. */
    void together(Runnable... tasks) {
        threads.run(nanos, tasks);
    }
}
