package dev.fanfleet.accelerators.internal.mps;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Mps;
import dev.fanfleet.accelerators.internal.device.DeviceNames;
import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.text.ShellWords;
import dev.fanfleet.core.internal.time.Interrupts;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.core.internal.value.Require;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The MPS daemons of one selection. It stops only daemons that it started, in a directory that it created. */
public final class MpsDaemonGroup {
    public record User(long uid, long gid) {}

    private static final Pattern ID = Pattern.compile("uid=(\\d{1,10})\\b.*?\\bgid=(\\d{1,10})");

    private final Mps mps;
    private final Shell shell;
    private final Timekeeper time;
    private final User user;
    private final Map<String, MpsControl> byGpu = new LinkedHashMap<>();
    private final List<MpsControl> started = new ArrayList<>();
    private Optional<String> ownDirectory = Optional.empty();

    private MpsDaemonGroup(Mps mps, Shell shell, Timekeeper time) {
        this.mps = mps;
        this.shell = shell;
        this.time = time;
        String id = run("id");
        this.user = ID.matcher(id)
                .results()
                .findFirst()
                .map(found -> new User(Long.parseLong(found.group(1)), Long.parseLong(found.group(2))))
                .orElseThrow(() -> new FanfleetException(
                        "Cannot determine the user on " + shell.name() + " from " + MessageText.quoted(id)));
    }

    public static MpsDaemonGroup start(Mps mps, Shell shell, List<Accelerator> gpus, Timekeeper time) {
        MpsDaemonGroup daemons = new MpsDaemonGroup(mps, shell, time);
        try {
            mps.sitePipeDirectory()
                    .ifPresentOrElse(directory -> daemons.join(directory, gpus), () -> daemons.startOwn(gpus));
            return daemons;
        } catch (RuntimeException e) {
            try {
                daemons.close();
            } catch (RuntimeException leftOver) {
                e.addSuppressed(leftOver);
            }
            throw e;
        }
    }

    private synchronized void join(String directory, List<Accelerator> gpus) {
        gpus.forEach(gpu -> byGpu.put(
                gpu.id(),
                control(directory.replace(
                        Mps.INDEX, DeviceNames.text(gpu.index()).orElse("")))));
        probe();
    }

    private synchronized void startOwn(List<Accelerator> gpus) {
        String template = mps.directory().replaceFirst("/+$", "") + MpsRules.PRIVATE_NAME;
        // The directory is later removed recursively, so check that mktemp printed a path that matches the template.
        Pattern made = Pattern.compile(Pattern.quote(template.replaceFirst("X+$", "")) + "[\\w.-]+");
        String printed = run("mktemp", "-d", template);
        String directory = printed.lines()
                .filter(made.asMatchPredicate())
                .findFirst()
                .orElseThrow(() -> new FanfleetException(
                        "mktemp on " + shell.name() + " printed " + MessageText.quoted(printed) + " for " + template));
        ownDirectory = Optional.of(directory);
        List<List<Accelerator>> groups =
                mps.daemonPerGpu() ? gpus.stream().map(List::of).toList() : List.of(gpus);
        for (List<Accelerator> group : groups) {
            MpsControl control = control(directory + "/pipe" + started.size());
            String logs = directory + "/log" + started.size();
            run("mkdir", control.pipeDirectory(), logs);
            // Recorded before starting, because a failed or interrupted start may still leave a daemon.
            started.add(control);
            control.start(mps, group, logs);
            group.forEach(gpu -> byGpu.put(gpu.id(), control));
        }
    }

    public User user() {
        return user;
    }

    public synchronized String pipeDirectory(Accelerator gpu) {
        MpsControl control = byGpu.get(gpu.id());
        if (control == null) {
            throw Require.refusal("gpu", gpu, "must be one of those that MPS was started for");
        }
        return control.pipeDirectory();
    }

    public synchronized void probe() {
        byGpu.values().stream().distinct().forEach(MpsControl::probe);
    }

    public synchronized void close() {
        Interrupts.deferDuring(() -> {
            List<FanfleetException> failures = new ArrayList<>();
            for (MpsControl control : List.copyOf(started)) {
                try {
                    control.stop();
                    started.remove(control);
                } catch (FanfleetException e) {
                    failures.add(e);
                }
            }
            if (!failures.isEmpty()) {
                failures.stream().skip(1).forEach(failures.get(0)::addSuppressed);
                throw failures.get(0);
            }
            ownDirectory.ifPresent(directory -> run("rm", "-rf", directory));
            ownDirectory = Optional.empty();
        });
    }

    private MpsControl control(String pipeDirectory) {
        return new MpsControl(shell, pipeDirectory, mps.timeLimit(), time);
    }

    private String run(String program, String... arguments) {
        CommandResult result = shell.run(Command.builder(program)
                .addArguments(arguments)
                .timeLimit(mps.timeLimit())
                .build());
        if (!result.succeeded()) {
            throw new FanfleetException("Cannot run " + program + " " + ShellWords.join(List.of(arguments))
                    + " for MPS on " + shell.name() + ": " + result);
        }
        return result.stdout();
    }
}
