package dev.fanfleet.samples.bench;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.Shell;
import dev.fanfleet.testkit.lab.Lab;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** OpenTofu with the real OCI provider, offline, in a directory of its own, aimed at a scene's simulator. */
final class OpenTofu implements AutoCloseable {
    static final int DEFAULT_PARALLELISM = 10;

    private final Path prefix = Lab.conda("tofu");
    private final Path directory = Lab.newDirectory("tofu");
    private final Scene scene;

    OpenTofu(Scene scene) {
        this.scene = scene;
    }

    void init() throws IOException {
        try (InputStream configuration = OpenTofu.class.getResourceAsStream("main.tf")) {
            Files.copy(Objects.requireNonNull(configuration), directory.resolve("main.tf"));
        }
        Files.write(directory.resolve("terraform.tfvars"), variables());
        run("init", "-plugin-dir=" + prefix.resolve("plugins"));
    }

    /** Adds to the configuration. */
    void add(String name, String text) throws IOException {
        Files.writeString(directory.resolve(name + ".tf"), text);
    }

    void apply(int parallelism) {
        run("apply", "-auto-approve", "-parallelism=" + parallelism);
    }

    /** Fails, showing the plan, if it holds any change. */
    void requireEmptyPlan() {
        run("plan", "-detailed-exitcode");
    }

    void destroy() {
        run("destroy", "-auto-approve");
    }

    private List<String> variables() throws IOException {
        Stream<String> credentials =
                Files.readAllLines(scene.simulator.configFile()).stream().filter(line -> line.contains("="));
        Stream<String> places = Stream.of(
                "compartment=" + scene.simulator.compartmentId(),
                "availability_domain=" + scene.simulator.availabilityDomain(),
                "dataset=" + scene.dataset);
        List<String> lines = new ArrayList<>();
        Stream.concat(credentials, places).forEach(line -> lines.add(line.replaceFirst("=(.*)", " = \"$1\"")));
        lines.add(scene.nodes.stream().collect(Collectors.joining("\", \"", "nodes = [\"", "\"]")));
        return lines;
    }

    private void run(String verb, String... arguments) {
        URI endpoint = scene.simulator.endpoint();
        // An empty environment and a home of its own keep the user's settings, keys and proxies out of the run.
        Lab.run(
                Shell.local(),
                Command.builder("env")
                        .addArguments("-i", "PATH=/usr/bin:/bin", "HOME=" + directory)
                        .addArguments("CLIENT_HOST_OVERRIDES=oci_core.BlockstorageClient=" + endpoint
                                + ";oci_core.ComputeClient=" + endpoint)
                        .addArguments(prefix.resolve("bin/tofu").toString(), verb, "-no-color", "-input=false")
                        .addArguments(arguments)
                        .workingDirectory(directory.toString())
                        .timeLimit(Duration.ofMinutes(30))
                        .build());
    }

    @Override
    public void close() {
        Lab.delete(directory);
    }
}
