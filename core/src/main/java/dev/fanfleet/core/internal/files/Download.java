package dev.fanfleet.core.internal.files;

import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.event.ByteProgress;
import dev.fanfleet.core.internal.event.Events;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Fetches a file, or a folder's content. A {@link Shell} returns a command's output whole, so small files come in batches and
 * large ones in chunks, each from a command of its own.
 */
public final class Download {
    /** Keeps a batch's names within what one program can be given. */
    private static final int MOST_NAME_BYTES = 100_000;

    private static final int MOST_FILES = 1000;

    private final TransferScript script;
    private final Exclusions exclusions;
    private final Events events;
    private final String source;
    private final Map<RemoteListing.Entry, Path> batch = new LinkedHashMap<>();
    private long batchBytes;
    private int batchNameBytes;
    private LongConsumer progress = bytes -> {};

    public Download(TransferScript script, Exclusions exclusions, Events events, String source) {
        this.script = script;
        this.exclusions = exclusions;
        this.events = events;
        this.source = source;
    }

    public void run(Path target) {
        try (RemoteListing listing = new RemoteListing(script, source)) {
            long total = 0;
            for (RemoteListing.Entry entry = next(listing); entry != null; entry = next(listing)) {
                if (entry.type() == 'X') {
                    throw new AccessDeniedException(RawName.toText(entry.name().equals(".") ? source : entry.name()));
                }
                total += entry.type() == 'f' ? entry.size() : 0;
            }
            events.started(
                    "download",
                    "Fetching " + Size.bytes(total) + " from " + script.shell().name());
            progress = new ByteProgress(events, "download", total);
            listing.rewind();
            fetchAll(listing, target.toAbsolutePath());
            events.finished("download", "Fetched " + Size.bytes(total) + " to " + target);
        } catch (IOException e) {
            throw script.failure(e);
        }
    }

    private RemoteListing.@Nullable Entry next(RemoteListing listing) throws IOException {
        RemoteListing.Entry entry = listing.next();
        while (entry != null && exclusions.test(entry.name())) {
            entry = listing.next();
        }
        return entry;
    }

    private void fetchAll(RemoteListing listing, Path target) throws IOException {
        RemoteListing.Entry top = listing.next();
        if (top == null || (top.type() != 'f' && top.type() != 'd')) {
            throw new IOException("it is neither a file nor a folder");
        } else if (top.type() == 'f') {
            TargetFolder.prepareForFile(target);
            fetchInChunks(top, target);
            return;
        }
        TargetFolder folder = new TargetFolder(target);
        for (RemoteListing.Entry entry = next(listing); entry != null; entry = next(listing)) {
            Path path = folder.resolve(entry.name());
            switch (entry.type()) {
                case 'd' -> TargetFolder.createFolder(path, entry);
                case 'l' -> TargetFolder.createLink(path, entry);
                case 'f' -> fetch(entry, path);
                default ->
                    events.warning(
                            "download", "Left out " + RawName.toText(entry.name()) + ", a device, pipe or socket");
            }
        }
        fetchBatch();
    }

    private void fetch(RemoteListing.Entry file, Path path) throws IOException {
        if (file.size() > TransferScript.CHUNK_BYTES) {
            fetchInChunks(file, path);
            return;
        }
        if (batch.size() == MOST_FILES
                || batchBytes + file.size() > TransferScript.CHUNK_BYTES
                || batchNameBytes + file.name().length() > MOST_NAME_BYTES) {
            fetchBatch();
        }
        batch.put(file, path);
        batchBytes += file.size();
        batchNameBytes += file.name().length();
    }

    private void fetchBatch() throws IOException {
        if (batch.isEmpty()) {
            return;
        }
        byte[] data = read(List.copyOf(batch.keySet()), batchBytes, "read_files", source);
        int offset = 0;
        for (Map.Entry<RemoteListing.Entry, Path> file : batch.entrySet()) {
            int start = offset;
            int length = (int) file.getKey().size();
            TargetFolder.createFile(file.getValue(), file.getKey(), out -> out.write(data, start, length));
            offset += length;
        }
        batch.clear();
        batchBytes = 0;
        batchNameBytes = 0;
    }

    private void fetchInChunks(RemoteListing.Entry file, Path path) throws IOException {
        TargetFolder.createFile(path, file, out -> {
            for (long chunk = 0; chunk == 0 || chunk * TransferScript.CHUNK_BYTES < file.size(); chunk++) {
                int length =
                        (int) Math.min(TransferScript.CHUNK_BYTES, file.size() - chunk * TransferScript.CHUNK_BYTES);
                out.write(read(List.of(file), length, "read_chunk", source, Long.toString(chunk)), 0, length);
            }
        });
    }

    /** The answer is the data, and then each file's size and time as they were after it was read. */
    private byte[] read(List<RemoteListing.Entry> files, long length, String... call) throws IOException {
        byte[] names = files.stream()
                .map(file -> file.name() + "\0")
                .collect(Collectors.joining())
                .getBytes(StandardCharsets.ISO_8859_1);
        byte[] answer = script.run(() -> new ByteArrayInputStream(names), call);
        int tail = Math.min(answer.length, 64 * files.size());
        List<String> states =
                List.of(new String(answer, answer.length - tail, tail, StandardCharsets.ISO_8859_1).split("\n", -1));
        long expected = length;
        for (int index = 0; index < files.size(); index++) {
            RemoteListing.Entry file = files.get(index);
            String listed = file.size() + " " + file.modified();
            int line = states.size() - files.size() + index;
            if (line < 1 || !states.get(line).equals(listed)) {
                throw new IOException(RawName.toText(file.name().equals(".") ? "it" : file.name())
                        + " changed while it was being copied. Copy it again once it is complete, or exclude it");
            }
            expected += 1 + listed.length();
        }
        if (answer.length != expected) {
            throw new IOException("a file has more or less content than its size says, as those in /proc do");
        }
        progress.accept(length);
        return answer;
    }
}
