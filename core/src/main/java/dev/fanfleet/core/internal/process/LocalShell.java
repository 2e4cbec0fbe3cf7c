package dev.fanfleet.core.internal.process;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Runs commands on this machine. */
public final class LocalShell implements Shell, Transport {
    /** A separate process group lets a timeout also stop children whose parent has exited. macOS has no setsid. */
    private static final List<String> OWN_GROUP = Stream.of("/usr/bin/setsid", "/bin/setsid")
            .filter(program -> Files.isExecutable(Path.of(program)))
            .limit(1)
            .toList();

    @Override
    public CommandResult run(Command command) {
        return CommandExecution.run(this, command);
    }

    @Override
    public List<String> bootstrap(String nonce) {
        return Stream.concat(OWN_GROUP.stream(), Stream.of("/bin/sh", "-c", ShellBootstrap.BOOTSTRAP, "sh", nonce))
                .toList();
    }

    @Override
    public String explain(String printed) {
        return printed + ". A local shell needs /bin/sh and room to start a process.";
    }

    @Override
    public String name() {
        return "localhost";
    }

    @Override
    public String toString() {
        return name();
    }
}
