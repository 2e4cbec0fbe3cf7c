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
 * A job's private temporary directory, which is deleted when the job ends. The default log in it stays open, and so
 * readable, until the job object is collected.
 */
final class JobTempDirectory implements JobLog {
    private static final Logger log = LoggerFactory.getLogger(JobTempDirectory.class);

    private final Path directory;
    private final RandomAccessFile output;

    JobTempDirectory() throws IOException {
        directory = Files.createTempDirectory("fanfleet-job").toAbsolutePath();
        output = new RandomAccessFile(Files.createFile(file("output")).toFile(), "r");
    }

    Path directory() {
        return directory;
    }

    Path file(String name) {
        return directory.resolve(name);
    }

    Optional<String> text(String name) {
        try {
            return Optional.of(new String(Files.readAllBytes(file(name)), StandardCharsets.UTF_8));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    void delete() {
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
            Files.delete(directory);
        } catch (IOException e) {
            log.warn("Cannot delete {}", directory, e);
        }
    }

    @Override
    public String tail() {
        LogTail tail = LogTail.of("the output", size(), TAIL.toBytes());
        return tail.notice() + new String(bytes(tail.offset(), tail.length()), StandardCharsets.UTF_8);
    }

    @Override
    public byte @Nullable [] read(long offset) {
        return bytes(offset, CHUNK_BYTES);
    }

    private synchronized long size() {
        try {
            return output.length();
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    private synchronized byte[] bytes(long offset, long most) {
        try {
            long size = size();
            long start = Math.min(offset, size);
            byte[] bytes = new byte[Math.toIntExact(Math.min(most, size - start))];
            output.seek(start);
            output.readFully(bytes);
            return bytes;
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    private static FanfleetException unreadable(IOException cause) {
        return new FanfleetException("Cannot read a local job's output: " + cause.getMessage(), cause);
    }
}
