package dev.fanfleet.samples.bench;

import dev.fanfleet.core.Command;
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

/** Fanfleet in a JVM of its own, so that its heap and threads are apart from the simulator's. */
final class Client {
    static final int HEAP_MB = 256;

    private static final int PLANS = 10;

    /** When {@code apply} returned, and the most threads that Fanfleet and the SDK had alive at once. */
    record Shared(Instant end, int threads) {}

    private Client() {}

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
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        int threadsOfTheJvm = threads.getThreadCount();
        try (OciStorage oci = OciStorage.builder()
                .endpoint(URI.create(arguments[1]))
                .configFile(Path.of(arguments[2]))
                .requestsPerSecond(Integer.MAX_VALUE)
                .build()) {
            Multiattach wanted = Multiattach.builder()
                    .name("bench")
                    .dataset(oci.dataset(arguments[3]))
                    .nodes(Nodes.instances(nodes))
                    .build();
            if (arguments[0].equals("share")) {
                // The share stays open, for the parent to inspect.
                var unused = oci.apply(oci.plan(wanted));
                System.out.println(Instant.now());
                System.out.println(threads.getPeakThreadCount() - threadsOfTheJvm);
            } else {
                for (int i = 0; i < PLANS; i++) {
                    long start = System.nanoTime();
                    var unused = oci.plan(wanted);
                    System.out.println(Duration.ofNanos(System.nanoTime() - start));
                }
            }
        }
    }
}
