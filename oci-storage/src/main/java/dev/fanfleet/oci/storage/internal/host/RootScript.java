package dev.fanfleet.oci.storage.internal.host;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.text.Resources;
import dev.fanfleet.core.internal.text.ShellWords;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * One bash script for root on one node: its settings, the shared functions, and a job that defines {@code main}.
 *
 * <p>It travels as standard input, so its secrets reach neither a process listing nor sudo's log. Bash reads no further
 * than the last line, which leaves the rest of the input to the job.
 */
public final class RootScript {
    private static final int IN_USE = 75;
    private static final int BEING_DETACHED = 76;
    static final int MOUNT_POINT_HELD = 77;
    private static final String AS_ROOT = Resources.text(RootScript.class, "as-root.sh");

    private final String job;
    private final String node;
    private final Map<String, String> settings = new LinkedHashMap<>();
    private final List<String> resources = new ArrayList<>(List.of("common"));
    private final List<String> secrets = new ArrayList<>();

    /** The job is the name of a resource beside this class, without {@code .sh}. */
    public RootScript(String job, String node) {
        this.job = job;
        this.node = node;
    }

    public RootScript set(String name, Object value) {
        settings.put(name, value.toString());
        return this;
    }

    /** Sets a value that no error may show. */
    public RootScript setSecret(String name, String value) {
        secrets.add(value);
        return set(name, value);
    }

    /** Adds a resource of shared functions. */
    public RootScript using(String functions) {
        resources.add(functions);
        return this;
    }

    /** Sets a value for each of a dataset's parts. The script sees one at a time, through {@code for_each_part}. */
    <T> RootScript setEach(String name, List<T> parts, Function<T, Optional<String>> value) {
        for (int index = 0; index < parts.size(); index++) {
            String numbered = parts.size() == 1 ? name : name + "_" + (index + 1);
            value.apply(parts.get(index)).ifPresent(present -> set(numbered, present));
        }
        return this;
    }

    /** Adds what it takes to find the disks and to log out of them. */
    public RootScript finding(List<Disk> disks) {
        return set("PARTS", disks.size())
                .setEach(
                        "ACCESS",
                        disks,
                        disk -> Optional.of(disk.access().name().toLowerCase(Locale.ROOT)))
                .setEach("LINK", disks, disk -> Optional.of(disk.link(node)))
                .setEach("IQN", disks, disk -> disk.target().map(Disk.Target::iqn))
                .setEach("PORTAL", disks, disk -> disk.target().map(Disk.Target::portal))
                .using("iscsi")
                .using("disk");
    }

    /** Adds what it takes to log in to a dataset's disks, wait for them and, if there are several, join them. */
    public RootScript connecting(List<Disk> disks, String datasetId, Duration waitLimit) {
        disks.forEach(disk -> disk.chap().ifPresent(chap -> secrets.add(chap.secret())));
        setEach("CHAP_USER", disks, disk -> disk.chap().map(Disk.Chap::user));
        setEach("CHAP_SECRET", disks, disk -> disk.chap().map(Disk.Chap::secret));
        setEach("QUEUE_DEPTH", disks, disk -> disk.queueDepth().map(String::valueOf));
        finding(disks).set("WAIT_SECONDS", Math.max(1, Math.min(waitLimit.toSeconds(), Integer.MAX_VALUE)));
        return disks.size() == 1 ? this : set("DATASET", datasetId).using("stripe");
    }

    /** The whole script, with any secret in it. */
    public String text() {
        StringBuilder text = new StringBuilder("#!/bin/bash\n# Fanfleet: " + job + ". Run as root on the node.\n");
        settings.forEach((name, value) -> text.append(name + "=" + ShellWords.quote(value) + "\n"));
        resources.forEach(resource -> text.append(body(resource)));
        return text + body(job) + "\nmain; exit\n";
    }

    /** Runs the script and returns what it printed. The purpose completes the word "Cannot" in an error. */
    public String run(Shell shell, String purpose, Duration timeLimit) {
        return run(shell, purpose, timeLimit, InputStream::nullInputStream);
    }

    public String run(Shell shell, String purpose, Duration timeLimit, Supplier<InputStream> input) {
        byte[] script = text().getBytes(StandardCharsets.UTF_8);
        CommandResult result = shell.run(Command.builder("sh")
                .addArguments("-c", AS_ROOT, "fanfleet-" + job)
                .input(() -> new SequenceInputStream(new ByteArrayInputStream(script), input.get()))
                .timeLimit(timeLimit)
                .build());
        if (result.succeeded()) {
            return result.stdout();
        }
        if (result.exitCode() == BEING_DETACHED && job.equals("mount")) {
            throw new BeingDetachedException(node, result.stdout().strip());
        }
        String said = result.stderr();
        for (String secret : secrets) {
            said = said.replace(secret, "***");
        }
        String message = "Cannot " + purpose + " on " + node + ": "
                + (said.isBlank() ? "exit code " + result.exitCode() : MessageText.lastLines(said));
        if (result.exitCode() == MOUNT_POINT_HELD && job.equals("mount")) {
            throw new MountPointHeldException(message);
        }
        throw result.exitCode() == IN_USE ? new DeviceInUseException(message) : new FanfleetException(message);
    }

    private static String body(String name) {
        return Resources.text(RootScript.class, name + ".sh").replaceFirst("^#!.*", "");
    }
}
