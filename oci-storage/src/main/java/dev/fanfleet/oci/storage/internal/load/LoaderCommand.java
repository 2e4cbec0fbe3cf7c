package dev.fanfleet.oci.storage.internal.load;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.oci.storage.internal.host.NodeDiskCommands;

/** A command that writes the files into its working directory. Its arguments may be secret, so none is shown. */
public record LoaderCommand(Command command) implements ContentSource {
    @Override
    public void fill(WritableMount mount) {
        NodeDiskCommands host = mount.host();
        mount.script("hand-over").run(host.shell(), "hand the volume to the command", mount.timeLimit());
        mount.events().started("copy", "Running " + command.program() + " on " + host.node());
        CommandResult result = host.shell().run(mount.inside(command));
        if (!result.succeeded()) {
            throw new FanfleetException(command.program() + " failed on " + host.node() + " with " + result);
        }
        mount.events().finished("copy", command.program() + " succeeded");
        mount.finish();
    }
}
