package dev.fanfleet.testkit.lab;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Ssh;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** A real Slurm cluster of {@code head} and {@code node1} onwards; see {@code testkit/lab/slurm-lab}. */
public final class SlurmLab implements AutoCloseable {
    private final Path directory = Lab.newDirectory("slurm");
    private final List<Shell> shells = new CopyOnWriteArrayList<>();

    private SlurmLab() {}

    public static SlurmLab start(int nodes) {
        return start(nodes, Map.of());
    }

    /** Starts a cluster with the script's settings, such as {@code SLURM_LAB_CONF} and {@code SLURM_LAB_ACCOUNTING}. */
    public static SlurmLab start(int nodes, Map<String, String> settings) {
        return start(Command.builder(Lab.script("slurm-lab").toString()), nodes, settings);
    }

    /** Starts a cluster of Slurm 24.11, which has no accounting and no MPI; see {@code testkit/lab/with-new-slurm}. */
    public static SlurmLab startNew(int nodes, Map<String, String> settings) {
        return start(
                Command.builder(Lab.script("with-new-slurm").toString())
                        .addArguments(Lab.script("slurm-lab").toString()),
                nodes,
                settings);
    }

    private static SlurmLab start(Command.Builder script, int nodes, Map<String, String> settings) {
        SlurmLab lab = new SlurmLab();
        Lab.run(
                Shell.local(),
                script.addArguments("up", lab.directory.toString(), "" + nodes)
                        .putEnvironment(settings)
                        .build());
        return lab;
    }

    /** Where the logs and the wrappers are. */
    public Path directory() {
        return directory;
    }

    /** This machine, with the lab's wrappers for Slurm's commands first on the {@code PATH}. */
    public Shell shell() {
        return Lab.withWrappers(directory);
    }

    /** How to log in to {@code head} or a node as root, over real SSH. */
    public Ssh ssh(String host) {
        return Ssh.builder()
                .host(host)
                .configFile(directory.resolve("ssh/config"))
                .build();
    }

    /** A root shell on {@code head} or a node, over real SSH, that is closed with the lab. */
    public Shell shell(String host) {
        return Lab.keep(shells, ssh(host).open());
    }

    /** The id, on this machine, of the host's first process. Use it to enter the host's namespaces. */
    public long pid(String host) {
        return Long.parseLong(
                Lab.run("cat", directory.resolve("state/" + host + "/pid").toString())
                        .strip());
    }

    /** Restarts the controller without its state, so that job ids start again. Accounting keeps its records. */
    public void forgetJobs() {
        Lab.run(Lab.script("slurm-lab").toString(), "forget", directory.toString());
    }

    /** Adds a line to slurm.conf, where the last value counts, and has the daemons read it. */
    public void reconfigure(String line) {
        Lab.run(
                "sh",
                "-c",
                "echo \"$1\" >>\"$0\"",
                directory.resolve("etc/slurm.conf").toString(),
                line);
        Lab.run(shell(), "scontrol", "reconfigure");
    }

    @Override
    public void close() {
        shells.forEach(Shell::close);
        Lab.run(Lab.script("slurm-lab").toString(), "down", directory.toString());
        Lab.delete(directory);
    }
}
