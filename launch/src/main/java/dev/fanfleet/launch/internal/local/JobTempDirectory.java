package dev.fanfleet.launch.internal.local;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.launch.internal.job.JobLog;
import dev.fanfleet.launch.internal.job.LogTail;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A job's private temporary directory, which is deleted when the job ends. The default log in it stays open, so it can
 * be read until the job object is garbage-collected.
 */
final class JobTempDirectory implements JobLog {
    private static final Logger log = LoggerFactory.getLogger(JobTempDirectory.class);

    final Path path;
    private final RandomAccessFile output;

    JobTempDirectory() throws IOException {
        path = Files.createTempDirectory("fanfleet-job").toAbsolutePath();
        output = new RandomAccessFile(Files.createFile(path.resolve("output")).toFile(), "r");
    }

    /** Empty if the job's script did not write this file. */
    Optional<String> text(String name) {
        try {
            return Optional.of(new String(Files.readAllBytes(path.resolve(name)), StandardCharsets.UTF_8));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    void delete() {
        try (Stream<Path> files = Files.list(path)) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
            Files.delete(path);
        } catch (IOException e) {
            log.warn("Cannot delete {}", path, e);
        }
    }

    /** The size of the default log. */
    synchronized long size() {
        try {
            return output.length();
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    @Override
    public synchronized String tail() {
        try {
            LogTail tail = LogTail.of("the output", output.length(), TAIL.toBytes());
            return tail.notice() + new String(bytes(tail.offset(), tail.length()), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    @Override
    public byte @Nullable [] read(long offset) {
        try {
            return bytes(offset, CHUNK_BYTES);
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    private synchronized byte[] bytes(long offset, long most) throws IOException {
        byte[] bytes = new byte[Math.toIntExact(Math.min(most, Math.max(0, output.length() - offset)))];
        output.seek(offset);
        output.readFully(bytes);
        return bytes;
    }

    private static FanfleetException unreadable(IOException cause) {
        return new FanfleetException("Cannot read a local job's output: " + cause.getMessage(), cause);
    }
}
