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
    private static final String AS_ROOT = Resources.text(RootScript.class, "as-root.sh");

    private final String job;
    private final String node;
    private final Map<String, String> settings = new LinkedHashMap<>();
    private final List<String> parts = new ArrayList<>(List.of("common"));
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

    /** Adds a resource of shared functions. */
    public RootScript using(String functions) {
        parts.add(functions);
        return this;
    }

    /** Adds what it takes to find the disk and to log out of it. */
    public RootScript finding(Disk disk) {
        set("ACCESS", disk.access().name().toLowerCase(Locale.ROOT)).set("LINK", disk.link(node));
        disk.target().ifPresent(target -> set("IQN", target.iqn()).set("PORTAL", target.portal()));
        return using("iscsi").using("disk");
    }

    /** Adds what it takes to log in to the disk and wait for it. */
    public RootScript connecting(Disk disk, Duration waitLimit) {
        if (disk.access() == Disk.Access.ISCSI) {
            disk.target().flatMap(Disk.Target::chap).ifPresent(chap -> {
                set("CHAP_USER", chap.user()).set("CHAP_SECRET", chap.secret());
                secrets.add(chap.secret());
            });
            if (disk.deepQueue()) {
                set("QUEUE_DEPTH", Disk.DEEP_QUEUE);
            }
        }
        return finding(disk).set("WAIT_SECONDS", Math.max(1, Math.min(waitLimit.toSeconds(), Integer.MAX_VALUE)));
    }

    /** The whole script, with any secret in it. */
    public String text() {
        StringBuilder text = new StringBuilder("#!/bin/bash\n# Fanfleet: " + job + ". Run as root on the node.\n");
        settings.forEach((name, value) -> text.append(name + "=" + ShellWords.quote(value) + "\n"));
        parts.forEach(part -> text.append(body(part)));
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
        throw result.exitCode() == IN_USE ? new DeviceInUseException(message) : new FanfleetException(message);
    }

    private static String body(String name) {
        return Resources.text(RootScript.class, name + ".sh").replaceFirst("^#!.*", "");
    }
}
