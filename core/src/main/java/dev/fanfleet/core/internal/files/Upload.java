package dev.fanfleet.core.internal.files;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.HostUnreachableException;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.event.ByteProgress;
import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.core.internal.value.Require;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Sends a file, or a folder's content as a tar archive. The host moves it into place once all of it has arrived. */
public record Upload(TransferScript script, Exclusions exclusions, Events events) {
    /** Starts the name of the folder on the host that holds what has arrived. */
    private static final String STAGE = ".fanfleet-upload-";

    private record Survey(long bytes, long fingerprint) {}

    public void run(Path source, String target) {
        Require.that(
                Files.isDirectory(source) || Files.isRegularFile(source),
                "source",
                source,
                "must be a file or a folder on this machine");
        try {
            Path real = source.toRealPath();
            if (Files.isDirectory(real)) {
                sendFolder(real, target);
            } else {
                Predicate<String> nothing = name -> false;
                send(real, nothing, survey(real, nothing), target, "receive_file");
            }
        } catch (IOException e) {
            throw script.failure(e);
        }
    }

    /** The target may lie inside the source. So the stage is left out, and a new target calls for a new survey. */
    private void sendFolder(Path folder, String target) throws IOException {
        Predicate<String> excluded = exclusions.or(name -> name.contains("/" + STAGE));
        Survey survey = survey(folder, excluded);
        boolean created = script.run("create_folder", target).length > 0;
        send(folder, excluded, created ? survey(folder, excluded) : survey, target, "receive_folder");
    }

    /** Reads all names, so that what cannot be sent is refused before anything is. */
    private static Survey survey(Path source, Predicate<String> excluded) throws IOException {
        long bytes = 0;
        try (DirectoryWalker walk = new DirectoryWalker(source, excluded)) {
            for (FileEntry entry = walk.next(); entry != null; entry = walk.next()) {
                if (Thread.currentThread().isInterrupted()) {
                    throw new InterruptedIOException();
                } else if (entry.kind() == FileEntry.Kind.FILE) {
                    requireSendable(entry);
                }
                bytes += entry.dataSize();
            }
            return new Survey(bytes, walk.fingerprint());
        }
    }

    private static void requireSendable(FileEntry file) throws IOException {
        try (InputStream content = Files.newInputStream(file.path())) {
            if (file.size() == 0 && content.read() >= 0) {
                throw new IOException(file.path() + " has more content than its size says");
            }
        }
    }

    private void send(Path source, Predicate<String> excluded, Survey survey, String target, String function) {
        String size = Size.bytes(survey.bytes()).toString();
        String stage = STAGE + UUID.randomUUID();
        byte[] lastFile = TarHeader.of(new FileEntry(source, "./" + stage, FileEntry.Kind.FILE, 0, 0, 0600, ""));
        Supplier<InputStream> input = () -> new SequenceInputStream(
                DirectoryContentStream.archive(
                        source,
                        excluded,
                        survey.fingerprint(),
                        new BitSet(),
                        new ByteProgress(events, "upload", survey.bytes())),
                new ByteArrayInputStream(lastFile));
        events.started("upload", "Sending " + size + " to " + script.shell().name());
        try {
            script.run(input, function, target, stage);
        } catch (OutcomeUnknownException | HostUnreachableException e) {
            throw e; // the script may still be moving files out of the stage, or never began
        } catch (FanfleetException e) {
            removeStage(target, stage, e);
            throw e;
        }
        events.finished("upload", "Sent " + size + " to " + target);
    }

    /** The script does this too, but one that is being ended has only a moment for it. */
    private void removeStage(String target, String stage, FanfleetException reason) {
        try {
            script.cleanUp("remove_stage", target, stage);
        } catch (FanfleetException e) {
            reason.addSuppressed(e);
        }
    }
}
