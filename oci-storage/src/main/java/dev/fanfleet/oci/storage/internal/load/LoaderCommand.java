package dev.fanfleet.oci.storage.internal.load;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.oci.storage.internal.host.Host;

/** A command that writes the files into its working directory. Its arguments may be secret, so none is shown. */
public record LoaderCommand(Command command) implements Source {
    @Override
    public void fill(Workspace workspace) {
        Host host = workspace.host();
        workspace.script("hand-over").run(host.shell(), "hand the volume to the command", workspace.timeLimit());
        workspace.events().started("copy", "Running " + command.program() + " on " + host.node());
        CommandResult result = host.shell().run(workspace.inside(command));
        if (!result.succeeded()) {
            throw new FanfleetException(command.program() + " failed on " + host.node() + " with " + result);
        }
        workspace.events().finished("copy", command.program() + " succeeded");
    }
}
