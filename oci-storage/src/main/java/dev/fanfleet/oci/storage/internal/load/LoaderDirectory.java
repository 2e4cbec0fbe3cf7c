package dev.fanfleet.oci.storage.internal.load;

import dev.fanfleet.oci.storage.internal.host.Host;

/** A directory that the loader already has. */
public record LoaderDirectory(String path) implements Source {
    @Override
    public void fill(Workspace workspace) {
        Host host = workspace.host();
        workspace.events().started("copy", "Copying " + path + " on " + host.node());
        workspace.script("copy").set("SOURCE", path).run(host.shell(), "copy " + path, workspace.timeLimit());
        workspace.events().finished("copy", "Copied " + path);
    }
}
