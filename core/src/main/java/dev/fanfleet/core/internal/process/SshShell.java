package dev.fanfleet.core.internal.process;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Ssh;
import dev.fanfleet.core.internal.text.ShellWords;
import dev.fanfleet.core.internal.time.Interrupts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs commands through the OpenSSH client, over one shared connection. */
public final class SshShell implements Shell, Transport {
    private static final Logger log = LoggerFactory.getLogger(SshShell.class);
    private static final List<String> FIXED_OPTIONS = List.of(
            "BatchMode=yes",
            "ClearAllForwardings=yes",
            "RemoteCommand=none",
            "RequestTTY=no",
            "ServerAliveInterval=15",
            "ControlMaster=auto",
            "ControlPersist=60"); // the connection ends by itself if this process dies

    private final Ssh ssh;
    private final Path socket;
    private final AtomicBoolean closed = new AtomicBoolean();

    public SshShell(Ssh ssh) {
        this.ssh = ssh;
        try {
            // Not java.io.tmpdir, which can be longer than a socket's address may be.
            this.socket =
                    Files.createTempDirectory(Path.of("/tmp"), "fanfleet-ssh").resolve("socket");
        } catch (IOException e) {
            throw new FanfleetException("Cannot make a directory in /tmp for the connection to " + ssh.host(), e);
        }
    }

    @Override
    public CommandResult run(Command command) {
        if (closed.get()) {
            throw new FanfleetException("The shell for " + name() + " is closed. Open a new one.");
        }
        return CommandExecution.run(this, command);
    }

    @Override
    public List<String> bootstrap(String nonce) {
        List<String> words = new ArrayList<>(List.of("ssh"));
        words.addAll(options());
        words.addAll(List.of("--", ssh.host(), "exec sh -c '" + ShellBootstrap.BOOTSTRAP + "' sh " + nonce));
        return words;
    }

    private List<String> options() {
        List<String> settings = new ArrayList<>(FIXED_OPTIONS);
        settings.add("ControlPath=" + socket);
        settings.add(
                "ConnectTimeout=" + Math.max(1, Math.min(ssh.connectTimeLimit().toSeconds(), 86_400)));
        settings.add("StrictHostKeyChecking=" + (ssh.acceptNewHostKeys() ? "accept-new" : "yes"));
        ssh.port().ifPresent(port -> settings.add("Port=" + port));
        ssh.identityFile()
                .ifPresent(file -> settings.addAll(List.of("IdentityFile=" + quoted(file), "IdentitiesOnly=yes")));
        ssh.knownHostsFile().ifPresent(file -> settings.add("UserKnownHostsFile=" + quoted(file)));

        List<String> options = new ArrayList<>();
        ssh.configFile().ifPresent(file -> options.addAll(List.of("-F", file.toString())));
        ssh.user().ifPresent(user -> options.addAll(List.of("-l", user)));
        settings.forEach(setting -> options.addAll(List.of("-o", setting)));
        return options;
    }

    private static String quoted(Path file) {
        String path = file.toAbsolutePath().toString();
        return '"' + path.replace("\\", "\\\\").replace("\"", "\\\"").replace("%", "%%") + '"';
    }

    /** Past its MaxStartups, ten by default, a host or a jump host drops connections before the key exchange. */
    @Override
    public boolean isBusy(String printed) {
        return printed.contains("_exchange_identification:") && !printed.contains("stdio forwarding failed");
    }

    @Override
    public String explain(String printed) {
        if (printed.contains("Host key verification failed")) {
            return printed + ". Put the host's key in the known hosts file; for a host never seen before, "
                    + "acceptNewHostKeys(true) does that.";
        }
        List<String> login = new ArrayList<>(List.of("ssh"));
        ssh.configFile().ifPresent(file -> login.addAll(List.of("-F", file.toString())));
        ssh.identityFile().ifPresent(file -> login.addAll(List.of("-i", file.toString())));
        ssh.port().ifPresent(port -> login.addAll(List.of("-p", Integer.toString(port))));
        login.add(ssh.user().map(user -> user + "@").orElse("") + ssh.host());
        return printed + ". Check that \"" + ShellWords.join(login) + "\" logs in from here without a prompt.";
    }

    @Override
    public String name() {
        return ssh.name()
                .orElse(ssh.host() + (ssh.port().isPresent() ? ":" + ssh.port().getAsInt() : ""));
    }

    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            Interrupts.deferUntilDone(this::disconnect);
        }
    }

    private void disconnect() {
        try {
            if (Files.exists(socket)) {
                Shell.local()
                        .run(Command.builder("ssh")
                                .addArguments(options())
                                .addArguments("-O", "exit", "--", ssh.host())
                                .timeLimit(Duration.ofSeconds(10))
                                .build());
            }
            Files.deleteIfExists(socket);
            Files.deleteIfExists(socket.getParent());
        } catch (OperationInterruptedException e) {
            throw e; // close starts again
        } catch (IOException | FanfleetException e) {
            log.warn(
                    "The connection to {} was not closed; it ends by itself within a minute: {}", name(), e.toString());
        }
    }

    @Override
    public String toString() {
        return name();
    }
}
