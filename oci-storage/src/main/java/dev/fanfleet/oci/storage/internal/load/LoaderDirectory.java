package dev.fanfleet.oci.storage.internal.load;

import dev.fanfleet.oci.storage.internal.host.NodeDiskCommands;

/** A directory that the loader already has. */
public record LoaderDirectory(String path) implements ContentSource {
    @Override
    public void fill(WritableMount mount) {
        NodeDiskCommands host = mount.host();
        mount.events().started("copy", "Copying " + path + " on " + host.node());
        mount.script("copy").set("SOURCE", path).run(host.shell(), "copy " + path, mount.timeLimit());
        mount.events().finished("copy", "Copied " + path);
        mount.finish();
    }
}
