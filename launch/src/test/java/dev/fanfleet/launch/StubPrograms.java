package dev.fanfleet.launch;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.text.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;

/** A directory of stand-in programs, which come first on the path and leave their notes beside themselves. */
final class StubPrograms {
    final Path directory;

    StubPrograms(Path parent, String... programs) {
        directory = parent.resolve("stubs");
        for (String program : programs) {
            add(
                    Path.of(program).getFileName().toString(),
                    Resources.text(StubPrograms.class, "stubs/" + program + ".sh"));
        }
    }

    /** Every Slurm command that a launcher or a script calls is among them, so no real one can be reached. */
    static StubPrograms ofCluster(Path parent) {
        StubPrograms stubs = new StubPrograms(
                parent,
                "sbatch",
                "srun",
                "scontrol",
                "squeue",
                "apptainer",
                "hl-smi",
                "nvidia-smi",
                "nvidia-cuda-mps-control");
        stubs.add("sacct", "#!/bin/sh\necho 'Slurm accounting storage is disabled' >&2; exit 1\n");
        stubs.add("scancel", "#!/bin/sh\n");
        stubs.add("sacctmgr", "#!/bin/sh\n");
        stubs.add("sinfo", "#!/bin/sh\n");
        return stubs;
    }

    String add(String program, String script) {
        try {
            Path file = Files.writeString(Files.createDirectories(directory).resolve(program), script);
            return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"))
                    .toString();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Puts the stand-ins on a job's own path. */
    Launch.Builder into(Launch.Builder launch) {
        return launch.addSetupLines("export STUBS='" + directory + "' PATH='" + directory + "':$PATH");
    }

    /** This machine, starting in the parent directory, with the stand-ins and these variables. */
    Shell shell(Map<String, String> variables) {
        return command -> Shell.local()
                .run(command.toBuilder()
                        .workingDirectory(directory.getParent().toString())
                        .putEnvironment(variables)
                        .putEnvironment("STUBS", directory.toString())
                        .putEnvironment("PATH", directory + ":" + System.getenv("PATH"))
                        .build());
    }

    /** Runs the batch script as slurmd would, for job 1001 and with these further variables. */
    CommandResult run(Launch launch, Map<String, String> variables) {
        return run(launch, 1001, variables);
    }

    CommandResult run(Launch launch, int jobId, Map<String, String> variables) {
        return shell(variables)
                .run(Command.builder(add("job.sbatch", script(launch)))
                        .putEnvironment("SLURM_JOB_ID", "" + jobId)
                        .putEnvironment("STUB_TASKS", "" + (launch.usesTorchrun() ? 1 : launch.tasksPerNode()))
                        .build());
    }

    static String script(Launch launch) {
        return Slurm.on(command -> {
                    throw new AssertionError("rendering ran " + command);
                })
                .script(launch);
    }

    String note(String name) {
        try {
            return Files.exists(directory.resolve(name)) ? Files.readString(directory.resolve(name)) : "";
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    List<String> arguments(String program) {
        return List.of(note(program + ".args").replaceFirst("\0\\z", "").split("\0", -1));
    }
}
