package dev.fanfleet.testkit.internal.slurm;

import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.internal.text.Resources;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Installs programs that pass their calls to this JVM over a loopback port, so that any script can use them. */
public final class CommandServer implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(CommandServer.class);
    private static final int READ_LIMIT_MILLIS = 10_000;

    private final ServerSocket socket;
    private final Function<Call, CommandResult> answers;
    private final Thread thread = new Thread(this::serve, "fanfleet-fake-slurm");

    /** A call may write files, so only one who can read the programs' directory may make it. */
    private final String token = UUID.randomUUID().toString();

    private CommandServer(Function<Call, CommandResult> answers) throws IOException {
        this.answers = answers;
        this.socket = new ServerSocket(0, 1000, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));
    }

    public static CommandServer start(Path directory, List<String> programs, Function<Call, CommandResult> answers)
            throws IOException {
        for (String program : programs) {
            Path file = Files.writeString(directory.resolve(program), Resources.text(CommandServer.class, "client.sh"));
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
            if (!Files.isExecutable(file)) { // a shell would go on along its PATH, perhaps to a real Slurm
                throw new IOException("programs cannot be run from " + directory + "; set java.io.tmpdir");
            }
        }
        CommandServer server = new CommandServer(answers);
        Files.writeString(directory.resolve("server"), server.socket.getLocalPort() + " " + server.token + "\n");
        server.thread.setDaemon(true);
        server.thread.start();
        return server;
    }

    private void serve() {
        while (!socket.isClosed()) {
            try (Socket client = socket.accept()) {
                client.setSoTimeout(READ_LIMIT_MILLIS);
                answer(client);
            } catch (IOException e) {
                log.debug("A call to the fake Slurm was cut short", e);
            }
        }
    }

    private void answer(Socket client) throws IOException {
        InputStream in = new BufferedInputStream(client.getInputStream());
        if (!field(in).equals(token)) {
            return;
        }
        String program = field(in);
        Path directory = Path.of(field(in));
        String input = field(in);
        List<String> arguments = new ArrayList<>();
        for (int left = Integer.parseInt(field(in)); left > 0; left--) {
            arguments.add(field(in));
        }
        CommandResult result = answers.apply(new Call(program, directory, input, arguments));
        String reply = result.exitCode() + "\0" + result.stdout() + "\0" + result.stderr() + "\0";
        client.getOutputStream().write(reply.getBytes(StandardCharsets.UTF_8));
    }

    private static String field(InputStream in) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (int next = in.read(); next != 0; next = in.read()) {
            if (next < 0) {
                throw new IOException("The call is incomplete");
            }
            bytes.write(next);
        }
        return bytes.toString(StandardCharsets.UTF_8);
    }

    @Override
    public void close() throws IOException {
        socket.close();
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
