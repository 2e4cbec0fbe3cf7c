package dev.fanfleet.accelerators.internal.lease;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.internal.device.DeviceNames;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.WaitTimeoutException;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.time.Poller;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.core.internal.value.Require;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.channels.ClosedByInterruptException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The lease directory, held under its directory-wide lock. Callers check and take devices only while they hold that
 * lock. So a lease gets all its devices or none, and a file that is locked briefly for a check is never mistaken for a
 * lease. Files are never deleted, because two processes could then lock two different files of the same name.
 */
public record LeaseDirectory(Path directory, LockFile directoryLock) implements AutoCloseable {
    /** The lock is normally held for milliseconds, so only a suspended process makes others wait this long. */
    private static final Duration LOCK_LIMIT = Duration.ofSeconds(30);

    private static final Duration PAUSE = Duration.ofMillis(10);
    private static final String DIRECTORY_LOCK = "turn";
    private static final String SUFFIX = ".lock";
    private static final String SLICE_OF = "@";

    public static LeaseDirectory enter(Path directory, Timekeeper time) {
        return Poller.every(time, PAUSE)
                .poll(LOCK_LIMIT, () -> tryEnter(directory))
                .orElseThrow(() -> new WaitTimeoutException(
                        "A process has kept " + directory.resolve(DIRECTORY_LOCK) + " locked for "
                                + MessageText.duration(LOCK_LIMIT)
                                + ". It may be suspended; lslocks shows which it is.",
                        LOCK_LIMIT));
    }

    private static Optional<LeaseDirectory> tryEnter(Path directory) {
        try {
            SharedFiles.ensureDirectory(directory);
            LockFile lock = LockFile.attempt(directory.resolve(DIRECTORY_LOCK));
            if (lock.held()) {
                return Optional.of(new LeaseDirectory(directory, lock));
            }
            lock.close();
            return Optional.empty();
        } catch (IOException e) {
            throw failure(directory, e);
        }
    }

    /**
     * The holder of each leased device, by device id. Leasing a slice blocks its card, and leasing a card its slices.
     */
    public Map<String, String> holders(List<Accelerator> devices) {
        Map<String, String> holders = new HashMap<>();
        try (Stream<Path> listing = Files.list(directory)) {
            List<String> names = listing.map(file -> file.getFileName().toString())
                    .filter(name -> name.endsWith(SUFFIX))
                    .sorted()
                    .toList();
            for (Accelerator device : devices) {
                for (String name :
                        names.stream().filter(name -> locksDevice(name, device)).toList()) {
                    try (LockFile file = LockFile.attempt(directory.resolve(name))) {
                        if (!file.held()) {
                            holders.putIfAbsent(device.id(), file.holder());
                        }
                    }
                }
            }
            return holders;
        } catch (IOException e) {
            throw failure(directory, e);
        }
    }

    public List<LockFile> lock(List<Accelerator> devices) {
        List<LockFile> files = new ArrayList<>();
        try {
            for (Accelerator device : devices) {
                Require.that(
                        DeviceNames.identified(device),
                        "a leased device",
                        device,
                        "must have a UUID, module id, PCI address or index");
                LockFile file = LockFile.attempt(directory.resolve(baseName(device) + SUFFIX));
                files.add(file);
                if (!file.held()) {
                    throw new IOException(
                            "another program locked the file of " + device + " without the directory's lock");
                }
                file.sign();
            }
            return files;
        } catch (IOException | RuntimeException e) {
            files.forEach(LockFile::close);
            throw e instanceof RuntimeException unchecked ? unchecked : failure(directory, e);
        }
    }

    private static boolean locksDevice(String name, Accelerator device) {
        return name.equals(baseName(device) + SUFFIX)
                || name.equals(baseName(DeviceNames.card(device)) + SUFFIX)
                || name.startsWith(baseName(device) + SLICE_OF);
    }

    private static String baseName(Accelerator device) {
        return device.parent().map(parent -> baseName(parent) + SLICE_OF).orElse("")
                + URLEncoder.encode(device.id(), StandardCharsets.UTF_8);
    }

    private static FanfleetException failure(Path directory, Exception cause) {
        if (cause instanceof ClosedByInterruptException) {
            return new OperationInterruptedException("Interrupted while acquiring a lease", cause);
        }
        return new FanfleetException(
                "Cannot keep leases in " + directory + " (" + cause
                        + "). Every user must be able to write there: give it mode 1777, or choose another directory.",
                cause);
    }

    @Override
    public void close() {
        directoryLock.close();
    }
}
