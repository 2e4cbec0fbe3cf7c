package dev.fanfleet.testkit.lab;

import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Ssh;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.core.internal.time.Timekeeper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A real sshd on loopback with its own host name, mounts and processes; see {@code testkit/lab/ssh-host}. */
public final class SshHost implements AutoCloseable {
    private final String name;
    private final Path directory = Lab.newDirectory("host");
    private final List<Shell> shells = new CopyOnWriteArrayList<>();
    private final int port;
    private final Process process;

    private SshHost(String name, String setup) throws IOException {
        this.name = name;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            this.port = free.getLocalPort();
        }
        this.process = new ProcessBuilder(
                        Lab.script("ssh-host").toString(), directory.toString(), name, "" + port, setup)
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("log").toFile())
                .start();
    }

    public static SshHost start(String name) {
        return start(name, "");
    }

    /** Starts a host after running {@code setup}, which is bash text, inside it. */
    public static SshHost start(String name, String setup) {
        try {
            SshHost host = new SshHost(name, setup);
            host.awaitListening();
            return host;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void awaitListening() throws IOException {
        Deadline deadline = Timekeeper.SYSTEM.deadline(Duration.ofSeconds(60));
        Path log = directory.resolve("log");
        while (!Files.readString(log).contains("Server listening")) {
            if (deadline.passed() || !process.isAlive()) {
                String printed = Files.readString(log);
                close();
                throw new IllegalStateException("Lab host " + name + " did not start: " + printed);
            }
            deadline.pause(Duration.ofMillis(20));
        }
    }

    public String name() {
        return name;
    }

    /** The id, on this machine, of the host's first process. Use it to enter the host's namespaces. */
    public long pid() {
        return process.children().findFirst().orElseThrow().pid();
    }

    /** How to log in as root. The key works for every account of the host. */
    public Ssh ssh() {
        return Ssh.builder()
                .host("127.0.0.1")
                .name(name)
                .port(port)
                .user("root")
                .identityFile(directory.resolve("key"))
                .knownHostsFile(directory.resolve("known_hosts"))
                .configFile(Path.of("/dev/null"))
                .build();
    }

    /** A root shell that is closed with the host. */
    public Shell shell() {
        return Lab.keep(shells, ssh().open());
    }

    /** Ends every process of the host, as a power cut would. Its shells then find it unreachable. */
    public void powerOff() {
        process.children().forEach(ProcessHandle::destroyForcibly);
        process.onExit().join();
    }

    @Override
    public void close() {
        shells.forEach(Shell::close);
        powerOff();
        Lab.delete(directory);
    }
}
