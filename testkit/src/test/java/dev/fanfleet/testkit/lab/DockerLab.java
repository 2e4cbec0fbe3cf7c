package dev.fanfleet.testkit.lab;

import dev.fanfleet.core.Shell;
import java.nio.file.Path;

/** A real Docker engine that has one image and can pull no other; see {@code testkit/lab/docker-lab}. */
public final class DockerLab implements AutoCloseable {
    public static final String IMAGE = "lab:latest";

    private final Path directory = Lab.newDirectory("docker");

    private DockerLab() {}

    public static DockerLab start() {
        DockerLab lab = new DockerLab();
        Lab.run(Lab.script("docker-lab").toString(), "up", lab.directory.toString());
        return lab;
    }

    /** The directory of a {@code docker} command that reaches only this engine. */
    public Path bin() {
        return directory.resolve("bin");
    }

    /** This machine, with {@link #bin} first on the {@code PATH}. */
    public Shell shell() {
        return Lab.withWrappers(directory);
    }

    /** Runs {@code docker} and gives its output, stripped. */
    public String docker(String... arguments) {
        return Lab.run(bin().resolve("docker").toString(), arguments).strip();
    }

    /** Stops the engine. The command stays, and fails to connect. */
    public void stopEngine() {
        Lab.run(Lab.script("docker-lab").toString(), "down", directory.toString());
    }

    @Override
    public void close() {
        stopEngine();
        Lab.delete(directory);
    }
}
