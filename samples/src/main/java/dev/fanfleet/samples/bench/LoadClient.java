package dev.fanfleet.samples.bench;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.Ssh;
import dev.fanfleet.oci.storage.Content;
import dev.fanfleet.oci.storage.Dataset;
import dev.fanfleet.oci.storage.DatasetVolume;
import dev.fanfleet.oci.storage.Loader;
import dev.fanfleet.oci.storage.OciStorage;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.lab.Lab;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToLongFunction;

/** One load of a directory, in a new JVM with a small heap. */
final class LoadClient {
    static final int HEAP_MB = 64;

    /**
     * @param data the time to read the directory, and from the mount to the end of the unmount
     * @param whole the time of the whole call
     */
    record Result(String datasetId, Duration data, Duration whole) {}

    private LoadClient() {}

    static Result run(OciSimulator cloud, String loaderId, Ssh ssh, Path directory, String name) {
        Command java = Command.builder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString())
                .addArguments(
                        "-Xmx" + HEAP_MB + "m",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-Dorg.slf4j.simpleLogger.defaultLogLevel=error")
                .addArguments("-cp", System.getProperty("java.class.path"), LoadClient.class.getName())
                .addArguments(
                        "" + cloud.endpoint(),
                        "" + cloud.configFile(),
                        cloud.compartmentId(),
                        cloud.availabilityDomain())
                .addArguments(loaderId, "" + directory, name, "" + ssh.port().orElseThrow())
                .addArguments(
                        "" + ssh.identityFile().orElseThrow(),
                        "" + ssh.knownHostsFile().orElseThrow())
                .timeLimit(Duration.ofMinutes(30))
                .build();
        List<String> lines = Lab.run(Shell.local(), java).lines().toList();
        return new Result(lines.get(0), Duration.parse(lines.get(1)), Duration.parse(lines.get(2)));
    }

    public static void main(String[] arguments) {
        Ssh ssh = Ssh.builder()
                .host("127.0.0.1")
                .user("root")
                .port(Integer.parseInt(arguments[7]))
                .identityFile(Path.of(arguments[8]))
                .knownHostsFile(Path.of(arguments[9]))
                .configFile(Path.of("/dev/null"))
                .build();
        DatasetVolume volume = DatasetVolume.builder()
                .compartment(arguments[2])
                .availabilityDomain(arguments[3])
                .name(arguments[6])
                .size(Size.gibibytes(50))
                .build();
        Map<String, Long> ends = new ConcurrentHashMap<>();
        try (Shell shell = ssh.open();
                OciStorage oci = OciStorage.builder()
                        .endpoint(URI.create(arguments[0]))
                        .configFile(Path.of(arguments[1]))
                        .settleTime(Duration.ZERO)
                        .requestsPerSecond(Integer.MAX_VALUE)
                        .listener(event ->
                                ends.putIfAbsent("scan", System.nanoTime())) // the first event follows the scan
                        .nodeShells(node -> command -> {
                            CommandResult result = shell.run(command);
                            command.arguments().stream().skip(2).forEach(script -> ends.put(script, System.nanoTime()));
                            return result;
                        })
                        .build()) {
            var unused = oci.datasets(arguments[2]); // loads the SDK's classes
            long start = System.nanoTime();
            Dataset dataset = oci.load(volume, Loader.instance(arguments[4]), Content.directory(Path.of(arguments[5])));
            long end = System.nanoTime();
            ToLongFunction<String> at = step -> Objects.requireNonNull(ends.get(step), step);
            long data = at.applyAsLong("scan")
                    - start
                    + at.applyAsLong("fanfleet-unmount")
                    - at.applyAsLong("fanfleet-open");
            System.out.println(dataset.id() + "\n" + Duration.ofNanos(data) + "\n" + Duration.ofNanos(end - start));
        }
    }
}
