package dev.fanfleet.samples.bench;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Shell;
import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.Nodes;
import dev.fanfleet.oci.storage.OciStorage;
import dev.fanfleet.testkit.lab.Lab;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Fanfleet in a JVM of its own, so that its heap and threads are apart from the simulator's. */
final class Client {
    static final int HEAP_MB = 256;

    private static final Duration COMMAND_TIME = Duration.ofMillis(300);
    private static final int PLANS = 10;

    /** When {@code apply} returned, and the most threads that Fanfleet and the SDK had alive at once. */
    record Shared(Instant end, int threads) {}

    /** When a call with default settings began and returned, and the nodes on which it ran a command. */
    record Call(Instant start, Instant end, Set<String> nodesReached) {
        Duration time() {
            return Duration.between(start, end);
        }
    }

    private Client() {}

    /** Plans and applies, or releases, a mounted share with default settings. */
    static Call withDefaults(String work, Scene scene) {
        List<String> lines = run(work, scene);
        return new Call(
                Instant.parse(lines.get(0)), Instant.parse(lines.get(1)), Set.copyOf(lines.subList(2, lines.size())));
    }

    static Shared share(Scene scene) {
        List<String> lines = run("share", scene);
        return new Shared(Instant.parse(lines.get(0)), Integer.parseInt(lines.get(1)));
    }

    /** The times of several plans in a row. */
    static List<Duration> plan(Scene scene) {
        return run("plan", scene).stream().map(Duration::parse).toList();
    }

    private static List<String> run(String work, Scene scene) {
        Command java = Command.builder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString())
                .addArguments(
                        "-Xmx" + HEAP_MB + "m",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-Dorg.slf4j.simpleLogger.defaultLogLevel=error")
                .addArguments("-cp", System.getProperty("java.class.path"), Client.class.getName(), work)
                .addArguments(
                        scene.simulator.endpoint().toString(),
                        scene.simulator.configFile().toString(),
                        scene.dataset)
                .input(String.join("\n", scene.nodes))
                .timeLimit(Duration.ofMinutes(30))
                .build();
        return Lab.run(Shell.local(), java).lines().toList();
    }

    /** Takes the work, the endpoint, the config file and the dataset as arguments, and the nodes on standard input. */
    public static void main(String[] arguments) throws IOException {
        List<String> nodes = new String(System.in.readAllBytes(), StandardCharsets.UTF_8)
                .lines()
                .toList();
        OciStorage.Builder client =
                OciStorage.builder().endpoint(URI.create(arguments[1])).configFile(Path.of(arguments[2]));
        Function<OciStorage, Multiattach.Builder> share = oci -> Multiattach.builder()
                .name("bench")
                .dataset(oci.dataset(arguments[3]))
                .nodes(Nodes.instances(nodes));
        switch (arguments[0]) {
            case "share" -> shareUncapped(client, share);
            case "plan" -> planUncapped(client, share);
            case "apply" ->
                mounted(client, share, (oci, wanted) -> {
                    var unused = oci.apply(oci.plan(wanted));
                });
            default -> mounted(client, share, OciStorage::release);
        }
    }

    private static void shareUncapped(OciStorage.Builder client, Function<OciStorage, Multiattach.Builder> share) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        int threadsOfTheJvm = threads.getThreadCount();
        try (OciStorage oci = client.requestsPerSecond(Integer.MAX_VALUE).build()) {
            // The share stays open, for the parent to inspect.
            var unused = oci.apply(oci.plan(share.apply(oci).build()));
            System.out.println(Instant.now());
            System.out.println(threads.getPeakThreadCount() - threadsOfTheJvm);
        }
    }

    private static void planUncapped(OciStorage.Builder client, Function<OciStorage, Multiattach.Builder> share) {
        try (OciStorage oci = client.requestsPerSecond(Integer.MAX_VALUE).build()) {
            Multiattach wanted = share.apply(oci).build();
            for (int i = 0; i < PLANS; i++) {
                long start = System.nanoTime();
                var unused = oci.plan(wanted);
                System.out.println(Duration.ofNanos(System.nanoTime() - start));
            }
        }
    }

    private static void mounted(
            OciStorage.Builder client,
            Function<OciStorage, Multiattach.Builder> share,
            BiConsumer<OciStorage, Multiattach> call) {
        Set<String> reached = ConcurrentHashMap.newKeySet();
        client.nodeShells(node -> command -> {
            takeTime();
            reached.add(node.id());
            return CommandResult.of(0, "", "");
        });
        try (OciStorage oci = client.build()) {
            Multiattach wanted = share.apply(oci).mountAt("/mnt/bench").build();
            System.out.println(Instant.now());
            call.accept(oci, wanted);
            System.out.println(Instant.now());
        }
        reached.forEach(System.out::println);
    }

    private static void takeTime() {
        try {
            Thread.sleep(COMMAND_TIME.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("The run does not count: a command was interrupted", e);
        }
    }
}
