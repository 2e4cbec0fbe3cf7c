package dev.fanfleet.launch.run;

import dev.fanfleet.core.DatasetSupply;
import dev.fanfleet.core.Mount;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A dataset in a folder, which has its one file only while it is served, and which notes its calls. */
final class FolderSupply implements DatasetSupply {
    final List<String> calls = new CopyOnWriteArrayList<>();
    private final Path folder;

    FolderSupply(Path folder) {
        this.folder = folder;
    }

    @Override
    public Mount mount() {
        return Mount.builder().dataset("numbers").path(folder.toString()).build();
    }

    @Override
    public void prepare(int nodes) {
        calls.add("prepare " + nodes);
    }

    @Override
    public void serve(List<String> hosts) {
        calls.add("serve " + hosts);
        setPresent(!hosts.isEmpty());
    }

    @Override
    public void release() {
        calls.add("release");
        setPresent(false);
    }

    private void setPresent(boolean present) {
        try {
            Path shard = Files.createDirectories(folder).resolve("shard");
            if (present) {
                Files.writeString(shard, "42\n");
            } else {
                Files.deleteIfExists(shard);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
