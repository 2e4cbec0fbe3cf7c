package dev.fanfleet.testkit.lab;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.time.Poller;
import dev.fanfleet.core.internal.time.Timekeeper;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A real S3 server, SeaweedFS, on loopback, with one throwaway pair of keys. */
public final class S3Lab implements AutoCloseable {
    public static final String ACCESS_KEY = "lab-access-key";
    public static final String SECRET_KEY = "lab/secret+key'$x";

    private final Path directory = Lab.newDirectory("s3");
    private final Map<String, Integer> ports = new LinkedHashMap<>();
    private final Process server;

    public S3Lab() throws IOException {
        List<ServerSocket> taken = new ArrayList<>();
        for (String part : List.of("master", "volume", "filer", "s3")) {
            for (String option : List.of(part + ".port", part + ".port.grpc")) {
                taken.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
                ports.put(option, taken.get(taken.size() - 1).getLocalPort());
            }
        }
        for (ServerSocket socket : taken) {
            socket.close();
        }
        Path identities = Files.writeString(directory.resolve("s3.json"), """
                {"identities": [{"name": "lab", "actions": ["Admin", "Read", "Write", "List"],
                  "credentials": [{"accessKey": "%s", "secretKey": "%s"}]}]}
                """.formatted(ACCESS_KEY, SECRET_KEY));
        List<String> command = new ArrayList<>(List.of(
                Lab.conda("s3").resolve("bin/weed").toString(),
                "server",
                "-dir=" + directory,
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=64",
                "-volume.max=100",
                "-s3",
                "-s3.config=" + identities,
                "-s3.port.iceberg=0"));
        ports.forEach((option, port) -> command.add("-" + option + "=" + port));
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("log").toFile());
        builder.environment().clear();
        server = builder.start();
        if (!Poller.every(Timekeeper.SYSTEM, Duration.ofMillis(200)).until(Duration.ofSeconds(90), this::answers)) {
            String log = Files.readString(directory.resolve("log"));
            close();
            throw new IllegalStateException("The S3 server did not start: " + log);
        }
    }

    /** The real rclone. */
    public static Path rclone() {
        return Lab.conda("s3").resolve("bin/rclone");
    }

    public URI endpoint() {
        return URI.create("http://127.0.0.1:" + ports.get("s3.port"));
    }

    /** Makes {@code bucket/prefix} hold exactly the files of a folder. */
    public void put(Path folder, String path) {
        Lab.run(Shell.local(), rclone("sync", folder.toString(), ":s3:" + path));
    }

    private boolean answers() {
        return Shell.local().run(rclone("lsd", "--low-level-retries=1", ":s3:")).succeeded();
    }

    private Command rclone(String... arguments) {
        return Command.builder("env")
                .addArguments("-i", "RCLONE_CONFIG=/dev/null", "HOME=" + directory, "RCLONE_S3_PROVIDER=SeaweedFS")
                .addArguments("RCLONE_S3_ENDPOINT=" + endpoint(), "RCLONE_S3_ACCESS_KEY_ID=" + ACCESS_KEY)
                .addArguments("RCLONE_S3_SECRET_ACCESS_KEY=" + SECRET_KEY, rclone().toString())
                .addArguments(arguments)
                .build();
    }

    @Override
    public void close() {
        server.destroyForcibly().onExit().join();
        ports.values().forEach(port -> Lab.run("sh", "-c", "rm -f /tmp/seaweedfs-*-$0.sock", "" + port));
        Lab.delete(directory);
    }
}
