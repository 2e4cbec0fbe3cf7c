package dev.fanfleet.launch.preflight;

import dev.fanfleet.accelerators.Mps;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Mount;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Container;
import dev.fanfleet.launch.Mpi;
import dev.fanfleet.launch.preflight.internal.accelerator.DaemonChecks;
import dev.fanfleet.launch.preflight.internal.accelerator.DeviceChecks;
import dev.fanfleet.launch.preflight.internal.accelerator.MpsCheck;
import dev.fanfleet.launch.preflight.internal.accelerator.OldPackagesCheck;
import dev.fanfleet.launch.preflight.internal.directory.DirectoryChecks;
import dev.fanfleet.launch.preflight.internal.directory.MountChecks;
import dev.fanfleet.launch.preflight.internal.directory.SharedDirectoryCheck;
import dev.fanfleet.launch.preflight.internal.health.FabricCheck;
import dev.fanfleet.launch.preflight.internal.health.LinkChecks;
import dev.fanfleet.launch.preflight.internal.health.MemoryChecks;
import dev.fanfleet.launch.preflight.internal.health.RdmaCheck;
import dev.fanfleet.launch.preflight.internal.health.XidCheck;
import dev.fanfleet.launch.preflight.internal.host.PortCheck;
import dev.fanfleet.launch.preflight.internal.host.SameUserCheck;
import dev.fanfleet.launch.preflight.internal.host.SystemChecks;
import dev.fanfleet.launch.preflight.internal.host.Ulimit;
import dev.fanfleet.launch.preflight.internal.job.JobChecks;
import dev.fanfleet.launch.preflight.internal.probe.Users;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.StreamSupport;

/**
 * The built-in checks. Each works alone, is immutable, and can be turned into a warning with {@link Check#advisory()}.
 *
 * <p>Without a user name, a check is about the shell's user. To look at another user's limits or access, the shell needs root
 * or passwordless sudo; without them the result is "could not check". Paths are absolute, and on the hosts. Every
 * method refuses a malformed argument with {@link InvalidValueException}.
 */
public final class Checks {
    /** Several profiles have these two. A preflight runs one instance only once. */
    private static final Check DEVICE_HEALTH = DeviceChecks.health();

    private static final Check FABRIC_MANAGER = DaemonChecks.fabricManager();

    private Checks() {}

    /**
     * The {@code ID} in {@code /etc/os-release} is this one, such as {@code rhel}, and the {@code VERSION_ID} is one of
     * these, if any are given. Version {@code 9} matches 9.4.
     */
    public static Check operatingSystem(String id, String... versions) {
        return SystemChecks.operatingSystem(id, List.of(versions));
    }

    /** {@code uname -m} gives one of these, such as {@code x86_64} or {@code aarch64}. */
    public static Check architecture(String... architectures) {
        return SystemChecks.architecture(List.of(architectures));
    }

    /** These programs are on the shell's {@code PATH}, or are paths of executable files. */
    public static Check programs(String... programs) {
        return SystemChecks.programs(List.of(programs));
    }

    /** The shell runs as root, or can use sudo without a password. */
    public static Check rootOrSudo() {
        return SystemChecks.privileges();
    }

    /** The headers of the running kernel are installed, as building a driver needs. */
    public static Check kernelHeaders() {
        return SystemChecks.kernelHeaders();
    }

    /** The {@code nofile} limit, soft and hard, is at least this. */
    public static Check openFiles(long minimum) {
        return Ulimit.OPEN_FILES.atLeast(Users.SHELL_USER, minimum);
    }

    /** The user's {@code nofile} limit, soft and hard, is at least this. */
    public static Check openFiles(String user, long minimum) {
        return Ulimit.OPEN_FILES.atLeast(Users.require(user), minimum);
    }

    /** The {@code nproc} limit, soft and hard, is at least this. */
    public static Check processes(long minimum) {
        return Ulimit.PROCESSES.atLeast(Users.SHELL_USER, minimum);
    }

    /** The user's {@code nproc} limit, soft and hard, is at least this. */
    public static Check processes(String user, long minimum) {
        return Ulimit.PROCESSES.atLeast(Users.require(user), minimum);
    }

    /** The {@code memlock} limit, soft and hard, is at least this. */
    public static Check lockedMemory(Size minimum) {
        return Ulimit.LOCKED_MEMORY.atLeast(Users.SHELL_USER, kibibytes(minimum));
    }

    /** The user's {@code memlock} limit, soft and hard, is at least this. */
    public static Check lockedMemory(String user, Size minimum) {
        return Ulimit.LOCKED_MEMORY.atLeast(Users.require(user), kibibytes(minimum));
    }

    /** The {@code memlock} limit is unlimited, as RDMA needs. */
    public static Check unlimitedLockedMemory() {
        return Ulimit.LOCKED_MEMORY.atLeast(Users.SHELL_USER, Ulimit.UNLIMITED);
    }

    /** The user's {@code memlock} limit is unlimited, as RDMA needs. */
    public static Check unlimitedLockedMemory(String user) {
        return Ulimit.LOCKED_MEMORY.atLeast(Users.require(user), Ulimit.UNLIMITED);
    }

    /** A kernel setting that is one number, such as {@code vm.max_map_count}, is at least this. */
    public static Check sysctl(String key, long minimum) {
        return SystemChecks.sysctl(key, minimum);
    }

    /**
     * The clock is within this of the median of all hosts' clocks and this machine's. A limit below the time that a
     * round trip takes cannot be proven, and gives "could not check".
     */
    public static Check clockSkew(Duration limit) {
        Require.positive("limit", limit);
        return new ClockSkewCheck(limit).check();
    }

    /** The shell's user has the same UID and GID on all hosts. Those in the minority fail. */
    public static Check sameUser() {
        return new SameUserCheck(Users.SHELL_USER).check();
    }

    /** The user exists, with the same UID and GID, on all hosts. Those in the minority fail. */
    public static Check sameUser(String user) {
        return new SameUserCheck(Users.require(user)).check();
    }

    /**
     * These TCP ports, 32 at most, can be reached on every host from the others. Where no service holds a port, a
     * listener is opened for the test, which needs Perl or Python. Each host tries up to eight others, at their
     * {@linkplain Preflight.Builder#putAddress addresses}, and sends no data.
     */
    public static Check ports(int... ports) {
        return new PortCheck(List.of(), distinct(ports)).check();
    }

    /** Like {@link #ports(int...)}, but the ports need to be open only on the named hosts, to all hosts. */
    public static Check ports(Iterable<String> hosts, int... ports) {
        List<String> targets =
                StreamSupport.stream(hosts.spliterator(), false).distinct().toList();
        Require.that(!targets.isEmpty(), "hosts", targets, "must name a host");
        targets.forEach(host -> Require.name("hosts", host));
        return new PortCheck(targets, distinct(ports)).check();
    }

    /**
     * What one host writes in the directory, the others read. Each host writes a hidden file there, as the shell's
     * user or else as the directory's owner, and removes it again.
     */
    public static Check sharedDirectory(String path) {
        return new SharedDirectoryCheck(path).check();
    }

    /** The directory's file system has at least this much space available to ordinary users. */
    public static Check freeSpace(String path, Size minimum) {
        return new DirectoryChecks(path).freeSpace(minimum);
    }

    /** The directory belongs to this user, given by name or number. */
    public static Check directoryOwner(String path, String user) {
        return new DirectoryChecks(path).owner(Users.require(user));
    }

    /** The directory has exactly this mode, in octal: {@code "755"}, or {@code "1733"} with the sticky bit. */
    public static Check directoryMode(String path, String mode) {
        return new DirectoryChecks(path).mode(mode);
    }

    /** A file can be written in the directory. The check writes one and removes it again. */
    public static Check writableDirectory(String path) {
        return new DirectoryChecks(path).writable(Users.SHELL_USER);
    }

    /** The user can write a file in the directory. The check writes one and removes it again. */
    public static Check writableDirectory(String path, String user) {
        return new DirectoryChecks(path).writable(Users.require(user));
    }

    /** The directory can be listed and entered. */
    public static Check readableDirectory(String path) {
        return new DirectoryChecks(path).readable(Users.SHELL_USER);
    }

    /** The user can list and enter the directory. */
    public static Check readableDirectory(String path, String user) {
        return new DirectoryChecks(path).readable(Users.require(user));
    }

    /** The directory exists and holds nothing, except perhaps {@code lost+found}. No remedy ever deletes a file. */
    public static Check emptyDirectory(String path) {
        return new DirectoryChecks(path).empty();
    }

    /** The dataset is present, as {@link Mount} defines it, on a file system that is mounted read-only. */
    public static Check mount(Mount mount) {
        return MountChecks.presentAndReadOnly(mount);
    }

    /**
     * While all hosts read at once, each gets at least 90% of this many MB/s (10<sup>6</sup> bytes) from the block
     * device that holds the dataset. The reads are direct and last 16 seconds, after all other checks have ended.
     * Nothing is written to the device. The shell needs the right to read it, or passwordless sudo.
     *
     * <p>The result is "could not check" unless all hosts of the run, and at least as many as {@link Mount#hosts()}
     * lists, are proven to have read at the same time. Inside a Slurm allocation it is always that.
     */
    public static Check readThroughput(Mount mount, double megabytesPerSecond) {
        return new ReadThroughputCheck(mount, megabytesPerSecond, Timekeeper.SYSTEM::sleep).check();
    }

    /** There are exactly this many working cards of the vendor. A GPU in MIG mode, or in partitions, counts as one. */
    public static Check deviceCount(Vendor vendor, int count) {
        return DeviceChecks.count(vendor, count);
    }

    /** Every host has accelerators, and as many as most hosts have. */
    public static Check sameDeviceCount() {
        return DeviceChecks.sameCount();
    }

    /**
     * No device is lost, faulty or in need of a reset, and wherever there are cards their vendor's tool is present and
     * works. Outside a job, a card on the PCI bus that the tool leaves out gives a warning.
     */
    public static Check deviceHealth() {
        return DEVICE_HEALTH;
    }

    /** All hosts that have accelerators run one driver version. Those in the minority fail. */
    public static Check sameDriver() {
        return DeviceChecks.sameDriver();
    }

    /** Where there are cards of the vendor, the driver is this version or later, such as {@code 535.104}. */
    public static Check minDriver(Vendor vendor, String minimum) {
        return DeviceChecks.minDriver(vendor, minimum);
    }

    /** No installed package belongs to a CUDA release or a driver before these, such as {@code 12.0} and {@code 535}. */
    public static Check noOldNvidiaPackages(String cuda, String driver) {
        return new OldPackagesCheck(cuda, driver).check();
    }

    /** Where there are NVIDIA GPUs, {@code nvidia-persistenced} runs and is not disabled at boot. */
    public static Check persistenceDaemon() {
        return DaemonChecks.persistence(architecture -> true);
    }

    /** Every NVIDIA GPU is in the default compute mode, in which processes can share it. */
    public static Check defaultComputeMode() {
        return DeviceChecks.computeMode("Default");
    }

    /** Every NVIDIA GPU is in exclusive-process mode. */
    public static Check exclusiveComputeMode() {
        return DeviceChecks.computeMode("Exclusive_Process");
    }

    /**
     * The GPUs support these MPS settings, and either a private daemon could start or the site's daemons answer. No
     * daemon is started.
     */
    public static Check mps(Mps mps) {
        return new MpsCheck(mps).check();
    }

    /** The fabric manager runs on each host with NVSwitches, and no GPU reports its fabric as down or unhealthy. */
    public static Check fabricManager() {
        return FABRIC_MANAGER;
    }

    /** Every GPU on an NVSwitch fabric has registered with it, and reports it as healthy. */
    public static Check fabricHealth() {
        return FabricCheck.check();
    }

    /** No GPU has had an uncorrected ECC error since its driver was loaded. An earlier one gives a warning. */
    public static Check eccErrors() {
        return MemoryChecks.eccErrors();
    }

    /** No GPU has a row or page of bad memory that waits to be taken out of use, or that could not be. */
    public static Check remappedRows() {
        return MemoryChecks.remappedRows();
    }

    /** The NVLinks between a host's GPUs are all up, at their model's speed. AMD's xGMI links are all there, without errors. */
    public static Check gpuLinks() {
        return LinkChecks.betweenGpus();
    }

    /**
     * No GPU has a narrower PCIe link than another of its model on any of the hosts. If all are narrower than they could
     * be, that gives a warning.
     */
    public static Check pcieWidth() {
        return LinkChecks.pcieWidth();
    }

    /**
     * Since the host booted, NVIDIA's driver has logged no Xid error that calls for a reset or a reboot. The shell needs
     * the right to read the kernel's log or the journal, or passwordless sudo.
     */
    public static Check xidErrors() {
        return XidCheck.check();
    }

    /** Every host has at least as many active InfiniBand or RoCE ports as most hosts have. */
    public static Check rdmaPorts() {
        return new RdmaCheck(OptionalInt.empty()).check();
    }

    /** At least this many InfiniBand or RoCE ports are active. */
    public static Check rdmaPorts(int minimum) {
        return new RdmaCheck(OptionalInt.of(minimum)).check();
    }

    /** {@code srun --mpi=list} offers this plugin. */
    public static Check mpiPlugin(Mpi mpi) {
        return JobChecks.BARE.mpiPlugin(mpi);
    }

    /**
     * The container's runtime works, and its image and the sources of its binds exist. No registry is contacted: an
     * image that the runtime would pull for each job gives a warning.
     */
    public static Check container(Container container) {
        return JobChecks.BARE.container(container);
    }

    /** These environment modules load, in this order. */
    public static Check modules(String... modules) {
        return new JobChecks("", "", List.of(modules)).modulesLoad();
    }

    private static long kibibytes(Size size) {
        return -Math.floorDiv(-size.toBytes(), 1024);
    }

    private static List<Integer> distinct(int[] ports) {
        return Arrays.stream(ports).distinct().boxed().toList();
    }
}
