package dev.fanfleet.launch.run.internal.engine;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.FileTransfer;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.core.internal.files.ContentDigest;
import dev.fanfleet.core.internal.files.Exclusions;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.internal.task.WorkingDirectory;
import dev.fanfleet.launch.run.Run;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A run's uploads and downloads. */
public record RunFiles(Run run, Shell shell, Events events) {
    /** Stands for the uploads of a run that has none. */
    static final String NOTHING = "nothing";

    /** The same for the same content, wherever it lies on this machine. */
    String digest() {
        List<String> digests = new ArrayList<>();
        for (Path source : run.uploads()) {
            Require.that(Files.exists(source), "upload", source, "must be a file or a folder on this machine");
            digests.add(ContentDigest.of(source, new Exclusions(exclusions(source))));
        }
        return digests.isEmpty() ? NOTHING : ContentDigest.of(String.join(" ", digests));
    }

    void upload() {
        for (Path source : run.uploads()) {
            transfer()
                    .addExclusions(exclusions(source).toArray(String[]::new))
                    .build()
                    .upload(
                            source,
                            remote(
                                    Files.isDirectory(source)
                                            ? "."
                                            : source.getFileName().toString()));
        }
    }

    /** A run without success may not have made its results, so that a failed download is then only a warning. */
    void download(boolean succeeded) {
        run.downloads().forEach((source, target) -> {
            try {
                transfer().addExclusions(".fanfleet").build().download(remote(source), target);
            } catch (OperationInterruptedException e) {
                throw e;
            } catch (FanfleetException e) {
                if (succeeded) {
                    throw new FanfleetException(
                            "The job of run " + run.name()
                                    + " succeeded, but a download failed. Running it again repeats only the downloads. "
                                    + e.getMessage(),
                            e);
                }
                events.warning("download", String.valueOf(e.getMessage()));
            }
        });
    }

    /** Records and results that lie inside the source would otherwise make it differ after each run. */
    private List<String> exclusions(Path source) {
        if (!Files.isDirectory(source)) {
            return List.of();
        }
        Path folder = source.toAbsolutePath().normalize();
        List<String> patterns = new ArrayList<>(run.uploadExclusions());
        patterns.add("/.fanfleet");
        run.downloads().values().stream()
                .map(target -> target.toAbsolutePath().normalize())
                .filter(target -> target.startsWith(folder) && !target.equals(folder))
                .map(target -> folder.relativize(target).toString().replace(File.separatorChar, '/'))
                .forEach(name -> patterns.add("/" + name.replaceAll("[*\\[{\\\\]", "?")));
        return patterns;
    }

    private String remote(String path) {
        String directory = run.launch().workingDirectory().orElseThrow();
        if (path.startsWith("/") || WorkingDirectory.isUnderHome(path)) {
            return path;
        }
        return path.equals(".") ? directory : directory + "/" + path;
    }

    private FileTransfer.Builder transfer() {
        return FileTransfer.builder(shell).listener(events::emit);
    }
}
