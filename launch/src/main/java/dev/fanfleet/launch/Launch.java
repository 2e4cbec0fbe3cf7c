package dev.fanfleet.launch;

import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Mps;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Mount;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.text.ShellWords;
import dev.fanfleet.core.internal.value.ValueStyle;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.immutables.value.Value;

/**
 * A distributed job: what to run, on how many nodes, with which devices and data. A {@link Launcher} runs it.
 *
 * <p>Every task gets {@code RANK}, {@code LOCAL_RANK}, {@code NODE_RANK}, {@code WORLD_SIZE},
 * {@code LOCAL_WORLD_SIZE}, {@code MASTER_ADDR} and {@code MASTER_PORT}. When one task fails, all are stopped. A task
 * sees only its own GPUs, so its first is device 0 whatever its local rank is; see {@link Builder#pinDevices}.
 *
 * <p>Immutable. Paths are those of the nodes. Environment values appear in the job's script and nowhere else.
 */
@Value.Immutable
@ValueStyle
public abstract class Launch {
    Launch() {}

    /** Starts a launch of one task on one node; only the command is required. */
    public static Builder builder() {
        return new Builder();
    }

    /** The job's name. {@code job} by default. */
    @Value.Default
    public String name() {
        return "job";
    }

    /** The number of nodes. 1 by default. */
    @Value.Default
    public int nodes() {
        return 1;
    }

    /** The number of ranks on each node. 1 by default. */
    @Value.Default
    public int tasksPerNode() {
        return 1;
    }

    /** The CPUs for each rank. */
    public abstract OptionalInt cpusPerTask();

    /** The memory for each node. */
    public abstract Optional<Size> memoryPerNode();

    /** How long the job may run. */
    public abstract Optional<Duration> timeLimit();

    /** The devices of each node. Never present together with {@link #devicesPerTask()}. */
    public abstract Optional<DeviceSelector> devices();

    /** The devices of each task. Never present together with {@link #devices()}. */
    public abstract Optional<DeviceSelector> devicesPerTask();

    /** Whether a task sees only its own devices. True by default. */
    @Value.Default
    public boolean pinDevices() {
        return true;
    }

    /** How the tasks share GPUs. */
    public abstract Optional<Mps> mps();

    /** The MPI plugin; by default, the site's. */
    public abstract Optional<Mpi> mpi();

    /** The environment modules to load, in order. */
    public abstract List<String> modules();

    /** The lines of bash that run once before the tasks start. */
    public abstract List<String> setupLines();

    /** The container that each task runs in. */
    public abstract Optional<Container> container();

    /** The datasets that every node must have. */
    public abstract List<Mount> mounts();

    /** Whether the job runs only on the hosts of its mounts. False by default. */
    @Value.Default
    public boolean confineToMounts() {
        return false;
    }

    /** The variables that the tasks get, in addition to those that they inherit. */
    public abstract Map<String, String> environment();

    /** The path where the tasks start, as it was given; by default, where the launcher's shell does. */
    public abstract Optional<String> workingDirectory();

    /** The pattern for the file that takes the tasks' output. */
    public abstract Optional<String> outputFile();

    /** The pattern for the file that takes the tasks' standard error; by default it joins the output. */
    public abstract Optional<String> errorFile();

    /** Whether each line of the output starts with its rank. False by default. */
    @Value.Default
    public boolean rankLabels() {
        return false;
    }

    /** Whether each rank also has a log of its own. False by default. */
    @Value.Default
    public boolean rankLogs() {
        return false;
    }

    /** The program and its arguments; with {@link #usesTorchrun()}, the arguments for torchrun. */
    public abstract List<String> command();

    /** Whether one torchrun agent on each node starts the ranks. */
    @Value.Default
    public boolean usesTorchrun() {
        return false;
    }

    /** The options that only Slurm understands. Nothing is set by default. */
    @Value.Default
    public SlurmOptions slurm() {
        return SlurmOptions.builder().build();
    }

    /** A builder that starts from this launch. */
    public Builder toBuilder() {
        Builder builder = new Builder();
        builder.values.from(this);
        builder.environment.putAll(environment());
        return builder;
    }

    @Value.Check
    void check() {
        LaunchRules.check(this);
    }

    /** The name, the nodes and tasks, the command, and the names of the variables without their values. */
    @Override
    public String toString() {
        return name() + ": " + MessageText.count(nodes(), "node") + " x " + MessageText.count(tasksPerNode(), "task")
                + container().map(container -> " in " + container.image()).orElse("")
                + (environment().isEmpty() ? "" : " with " + environment().keySet())
                + ": " + (usesTorchrun() ? "torchrun " : "") + ShellWords.join(command());
    }

    /** Builds a {@link Launch}. Not thread-safe. */
    public static final class Builder {
        private final ImmutableLaunch.Builder values = new ImmutableLaunch.Builder();
        private final Map<String, String> environment = new LinkedHashMap<>();

        private Builder() {}

        /** Sets the job's name: one line of at most 200 bytes. {@code job} by default. */
        public Builder name(String name) {
            values.name(name);
            return this;
        }

        /** Sets the number of nodes. 1 by default. */
        public Builder nodes(int nodes) {
            values.nodes(nodes);
            return this;
        }

        /** Sets the number of ranks on each node. 1 by default. */
        public Builder tasksPerNode(int tasks) {
            values.tasksPerNode(tasks);
            return this;
        }

        /** Sets the CPUs for each rank, and with them the default of {@code OMP_NUM_THREADS}. */
        public Builder cpusPerTask(int cpus) {
            values.cpusPerTask(cpus);
            return this;
        }

        /** Sets the memory for each node, which is rounded up to whole mebibytes. */
        public Builder memoryPerNode(Size memory) {
            values.memoryPerNode(memory);
            return this;
        }

        /** Sets how long the job may run. Slurm rounds it up to whole minutes. */
        public Builder timeLimit(Duration limit) {
            values.timeLimit(limit);
            return this;
        }

        /** Sets the devices of each node, which are split evenly among its tasks. */
        public Builder devices(DeviceSelector perNode) {
            values.devices(perNode);
            return this;
        }

        /** Sets the devices of each task. The selector needs a count. */
        public Builder devicesPerTask(DeviceSelector perTask) {
            values.devicesPerTask(perTask);
            return this;
        }

        /**
         * Sets whether a task sees only its own devices, so that its first is device 0 whatever its
         * {@code LOCAL_RANK} is. True by default. Turn it off for a program that picks device {@code LOCAL_RANK} by
         * itself, as Lightning, DeepSpeed, Megatron, Accelerate and JAX do. Workers of torchrun see all the node's
         * devices, except under {@link #mps}.
         */
        public Builder pinDevices(boolean pin) {
            values.pinDevices(pin);
            return this;
        }

        /** Shares the GPUs among the tasks through CUDA MPS: they are spread evenly, and each sees its GPU as device 0. */
        public Builder mps(Mps mps) {
            values.mps(mps);
            return this;
        }

        /** Sets the MPI plugin. By default it is the site's. */
        public Builder mpi(Mpi mpi) {
            values.mpi(mpi);
            return this;
        }

        /** Appends environment modules to load. */
        public Builder addModules(String... modules) {
            values.addModules(modules);
            return this;
        }

        /** Appends environment modules to load. */
        public Builder addModules(Iterable<String> modules) {
            values.addAllModules(modules);
            return this;
        }

        /**
         * Appends lines of bash, which are not quoted. They run once, on the first node and outside any container,
         * after the modules and the environment. What they export reaches the tasks, but in a container the image's
         * value wins, and Docker passes on only the names of {@link #putEnvironment}. They run under
         * {@code set -eo pipefail}: a failure ends the job, unless it is on the left of {@code &&} or {@code ||}.
         */
        public Builder addSetupLines(String... lines) {
            values.addSetupLines(lines);
            return this;
        }

        /** Runs each task in a container. */
        public Builder container(Container container) {
            values.container(container);
            return this;
        }

        /** Appends datasets. A task keeps them open while it runs, and fails at once if its node lacks one. */
        public Builder addMounts(Mount... mounts) {
            values.addMounts(mounts);
            return this;
        }

        /** Appends datasets. A task keeps them open while it runs, and fails at once if its node lacks one. */
        public Builder addMounts(Iterable<Mount> mounts) {
            values.addAllMounts(mounts);
            return this;
        }

        /**
         * Runs the job only on nodes that are among the {@linkplain Mount#hosts() hosts} of every mount that lists any.
         * {@link Slurm#submit} looks up Slurm's names for them, and tells sbatch on its command line. A local launcher has
         * no other host to choose. Off by default, which lets the scheduler choose nodes that lack a dataset.
         */
        public Builder confineToMounts(boolean confine) {
            values.confineToMounts(confine);
            return this;
        }

        /**
         * Sets a variable, replacing any earlier value; nothing in the value is expanded. {@code MASTER_ADDR} and
         * {@code MASTER_PORT} may be set here, the other rank variables may not.
         */
        public Builder putEnvironment(String name, String value) {
            environment.put(name, value);
            return this;
        }

        /** Sets variables, as {@link #putEnvironment(String, String)} does. */
        public Builder putEnvironment(Map<String, String> variables) {
            environment.putAll(variables);
            return this;
        }

        /**
         * Sets where the tasks start: an absolute path, or one such as {@code ~/run} in the home directory on the
         * launcher's host. It is created if need be, and the nodes must share it.
         */
        public Builder workingDirectory(String directory) {
            values.workingDirectory(directory);
            return this;
        }

        /**
         * Sets the file for the tasks' output: absolute, under {@code ~/}, or relative to the working directory.
         * In the file's own name, {@code %x} is the job's name and {@code %j} its id, with the index in an array;
         * {@code %%} is a percent sign anywhere. The default is {@code %x-%j.out} on Slurm, and a temporary file
         * locally. A job empties its logs when it first starts, and appends to them if Slurm requeues it.
         */
        public Builder outputFile(String pattern) {
            values.outputFile(pattern);
            return this;
        }

        /** Sends standard error to a file of its own, named as for {@link #outputFile}. */
        public Builder errorFile(String pattern) {
            values.errorFile(pattern);
            return this;
        }

        /**
         * Starts each line of the output and the error file with its rank, as in {@code 3: loss 0.25}. Under torchrun a
         * rank is a worker. Each update of a progress bar becomes a line. Needs {@code /usr/bin/perl}. Off by default.
         */
        public Builder rankLabels(boolean label) {
            values.rankLabels(label);
            return this;
        }

        /**
         * Also writes each rank's output and errors to a log of its own, which {@link Job#rankOutput} reads. Beside
         * {@code train-41.out}, that of rank 3 is {@code train-41.out.ranks/3.log}. Under torchrun a rank is a worker.
         * A local job then has Slurm's default {@link #outputFile}. Needs {@code /usr/bin/perl}. Off by default.
         */
        public Builder rankLogs(boolean write) {
            values.rankLogs(write);
            return this;
        }

        /** Sets the program and its arguments. No shell interprets them. */
        public Builder command(String... words) {
            return command(List.of(words));
        }

        /** Sets the program and its arguments. No shell interprets them. */
        public Builder command(Iterable<String> words) {
            values.command(words).usesTorchrun(false);
            return this;
        }

        /**
         * In place of a command, starts one torchrun agent on each node, with {@link #tasksPerNode} workers. The
         * arguments are any options of torchrun ({@code --name=value}, {@code -m} or {@code --no-python}), the script,
         * and its arguments. Options that set the nodes, workers or rendezvous, such as {@code --standalone}, are
         * refused. {@code --rdzv-backend=c10d} is given the job's endpoint, unless it has one.
         */
        public Builder torchrun(String... arguments) {
            return torchrun(List.of(arguments));
        }

        /** Starts torchrun, as {@link #torchrun(String...)} does. */
        public Builder torchrun(Iterable<String> arguments) {
            values.command(arguments).usesTorchrun(true);
            return this;
        }

        /** Sets the options that only Slurm understands. Other launchers refuse a launch that sets any. */
        public Builder slurm(SlurmOptions options) {
            values.slurm(options);
            return this;
        }

        /**
         * Builds the launch.
         *
         * @throws InvalidValueException if there is no command, a value is malformed or too long for Linux to pass to a
         *     program, or two contradict each other
         */
        public Launch build() {
            return values.environment(environment).build();
        }
    }
}
