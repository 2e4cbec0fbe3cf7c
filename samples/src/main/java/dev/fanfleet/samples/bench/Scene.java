package dev.fanfleet.samples.bench;

import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.SimulatedAttachment;
import dev.fanfleet.testkit.SimulatedRequest;
import dev.fanfleet.testkit.Transition;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** A simulator with one dataset and some nodes, which also keeps the time and judges the outcome for both sides. */
final class Scene implements AutoCloseable {
    static final int READERS_PER_VOLUME = 8;

    final OciSimulator simulator = OciSimulator.start();
    final String dataset = simulator.addVolume();
    final List<String> nodes;

    private final Latencies latencies;

    record Result(Duration time, double requestsPerNode) {}

    Scene(int nodeCount, Latencies latencies) {
        this.latencies = latencies;
        this.nodes = simulator.addInstances(nodeCount);
        simulator
                .latency(Transition.CLONE, latencies.available())
                .latency(Transition.HYDRATE, latencies.hydrated())
                .latency(Transition.ATTACH, latencies.attached());
    }

    Instant lastRequest() {
        List<SimulatedRequest> requests = simulator.requests();
        return requests.get(requests.size() - 1).time();
    }

    /** The time from the first write to {@code end}. Fails unless every node was served by then. */
    Result result(Instant end) {
        List<SimulatedAttachment> attachments = simulator.attachments();
        List<String> served = attachments.stream()
                .filter(SimulatedAttachment::readOnly)
                .map(SimulatedAttachment::instanceId)
                .toList();
        require(
                served.size() == nodes.size() && Set.copyOf(served).containsAll(nodes),
                "not every node has exactly one read-only attachment");
        require(
                attachments.stream()
                        .collect(Collectors.groupingBy(SimulatedAttachment::volumeId, Collectors.counting()))
                        .values()
                        .stream()
                        .allMatch(readers -> readers <= READERS_PER_VOLUME),
                "a volume has more than eight readers");
        require(
                simulator.requests("AttachVolume").stream()
                        .filter(request -> request.status() == 200)
                        .noneMatch(request ->
                                request.time().plus(latencies.attached()).isAfter(end)),
                "the client finished before every node was attached");

        List<SimulatedRequest> requests = simulator.requests();
        Instant firstWrite = requests.stream()
                .filter(SimulatedRequest::changing)
                .findFirst()
                .orElseThrow()
                .time();
        return new Result(Duration.between(firstWrite, end), (double) requests.size() / nodes.size());
    }

    /** Fails unless the call served and mounted every node. */
    Result applied(Client.Call call) {
        require(call.nodesReached().containsAll(nodes), "not every node was mounted");
        return new Result(call.time(), result(call.end()).requestsPerNode());
    }

    /** Fails unless the call unmounted every node and left nothing. */
    Result released(Client.Call call) {
        require(call.nodesReached().containsAll(nodes), "not every node was unmounted");
        require(simulator.leftovers().isEmpty(), "the release left something");
        return new Result(call.time(), (double) simulator.requests().size() / nodes.size());
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalStateException("The run does not count: " + otherwise);
        }
    }

    @Override
    public void close() {
        simulator.close();
    }
}
