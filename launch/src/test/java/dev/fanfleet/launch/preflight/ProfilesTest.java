package dev.fanfleet.launch.preflight;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Mount;
import dev.fanfleet.launch.Container;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.Mpi;
import dev.fanfleet.launch.SlurmOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProfilesTest {
    private static final String MODULE_COMMAND = """
            module() {
              case $2 in
                runtime) PATH=$HOME/module-bin:$PATH ;;
                quiet-failure) echo "ERROR: Unable to locate a modulefile" >&2 ;;
                *) echo "unknown module" >&2; return 1 ;;
              esac
            }""";

    @TempDir
    Path directory;

    private StubHost host;

    @BeforeEach
    void makeHost() {
        host = new StubHost(directory, "a");
    }

    private Map<String, String> results(List<Check> checks) {
        return Preflight.builder().addChecks(checks).build().run(List.of(host)).findings().stream()
                .skip(1)
                .collect(Collectors.toMap(Finding::check, StubHost::result));
    }

    private Check wml(String name) {
        return Profiles.wmlAccelerator(WmlAccelerator.builder().build()).stream()
                .filter(check -> check.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void theGeneralProfileChecksEverythingInAFewRoundTripsAndOneDeviceQuery() throws IOException {
        host.with("nvidia-smi", "echo \"$1\" >>\"$HOME/calls\"\n" + StubHost.nvidiaSmi(8, "550.54", "Default", "9.0"))
                .printing("systemctl", "enabled");

        Map<String, String> results = results(Profiles.gpuCluster());

        assertThat(results).hasSize(12).containsEntry("device count", "pass: 8 cards");
        assertThat(results.values()).noneMatch(result -> result.startsWith("could not check"));
        assertThat(host.roundTrips).hasValueBetween(1, 3);
        assertThat(Files.readAllLines(host.path("calls"))).hasSize(3).doesNotHaveDuplicates();
    }

    @Test
    void aPlainLaunchNeedsOnlyItsProgram() {
        assertThat(results(Profiles.forLaunch(Launch.builder().command("bash").build())))
                .isEqualTo(Map.of("program", "pass: present"));
        assertThat(results(Profiles.forLaunch(
                                Launch.builder().torchrun("train.py").build()))
                        .get("program"))
                .startsWith("fail");
    }

    @Test
    void aWorkingDirectoryThatTheLauncherWillMakeNeedsOnlyItsParent() {
        Path run = directory.resolve("runs/42");
        Launch launch = Launch.builder()
                .nodes(2)
                .workingDirectory(run.toString())
                .command("bash")
                .build();

        Report report = Preflight.builder()
                .addChecks(Profiles.forLaunch(launch))
                .build()
                .run(List.of(host, new StubHost(directory, "b")));

        assertThat(report.problems()).isEmpty();
        assertThat(report.findings()).extracting(Finding::found).contains("writable", "shared by 2 hosts");
        assertThat(run.getParent()).doesNotExist();
    }

    @Test
    void aTotalOfGpusMaySpanNodesAndIsCheckedAsSeveralNodesAre() {
        Launch.Builder launch = Launch.builder()
                .workingDirectory("/run")
                .devicesPerTask(DeviceSelector.nvidia().count(1).build())
                .command("bash");
        List<Check> twoNodes = Profiles.forLaunch(launch.nodes(2).build());

        launch.nodes(1).slurm(SlurmOptions.builder().totalGpus(8).build());

        assertThat(Profiles.forLaunch(launch.build()))
                .map(Check::name)
                .isEqualTo(twoNodes.stream().map(Check::name).toList());
    }

    @Test
    void aWorkingDirectoryUnderTheHomeIsLookedForOnTheHost() {
        host.withFile("/home/run/a.sif", "")
                .withVariable("HOME", host.path("home").toString())
                .with("apptainer", "");
        Launch launch = Launch.builder()
                .workingDirectory("~/run")
                .container(Container.apptainer("a.sif").build())
                .command("python")
                .build();

        assertThat(results(Profiles.forLaunch(launch)).values())
                .containsExactlyInAnyOrder("pass: present", "pass: writable");
        assertThat(Profiles.forLaunch(launch)).map(Check::name).contains("~/run writable");
        host.withVariable("HOME", "/proc");
        assertThat(results(Profiles.forLaunch(launch)).values()).noneMatch(result -> result.startsWith("pass"));
    }

    @Test
    void aJobWhoseSubmissionWentUnansweredIsStillCancelled() throws IOException {
        host.with("sbatch", "echo $2 >\"$HOME/submitted\"; echo Socket timed out >&2; exit 1")
                .with("scancel", "echo $1 >\"$HOME/cancelled\"");
        Launch launch = Launch.builder().command("bash").build();
        Preflight preflight =
                Preflight.builder().addChecks(Profiles.forLaunch(launch)).build();

        assertThatThrownBy(() -> preflight.runInAllocation(host, launch, Duration.ofMinutes(1)))
                .hasMessageContaining("Socket timed out");

        assertThat(host.path("cancelled"))
                .hasContent(Files.readString(host.path("submitted")).replace("--job-name", "--name"));
    }

    @Test
    void setUpLinesAreNeverRun() {
        Launch launch = Launch.builder()
                .addSetupLines("touch $HOME/ran")
                .command("python")
                .build();
        assertThat(results(Profiles.forLaunch(launch)).get("program")).startsWith("warn");
        assertThat(host.path("ran")).doesNotExist();
    }

    @Test
    void theRuntimeMayComeFromAModuleAndTheImageFromTheWorkingDirectory() {
        host.withFile("/modules/init/bash", MODULE_COMMAND)
                .withVariable("MODULESHOME", host.path("modules").toString())
                .with("../module-bin/singularity", "")
                .withFile("/work/torch.sif", "")
                .printing(
                        "srun",
                        "MPI plugin types are...\n\tnone\n\tpmi2\n\tpmix\nspecific pmix plugin versions available: pmix_v4")
                .withGpus(4, "550.54", "Default", "8.0");
        Container container = Container.singularity("torch.sif").build();
        Launch launch = Launch.builder()
                .nodes(2)
                .tasksPerNode(2)
                .devicesPerTask(
                        DeviceSelector.nvidia().count(2).model("site-name").build())
                .mpi(Mpi.PMIX)
                .addModules("runtime")
                .container(container)
                .addMounts(Mount.builder()
                        .dataset("images")
                        .path(host.path("bin").toString())
                        .build())
                .workingDirectory(host.path("work").toString())
                .command("python")
                .build();

        assertThat(results(Profiles.forLaunch(launch)))
                .containsAllEntriesOf(Map.of(
                        "modules", "pass: all load",
                        "Slurm MPI plugin", "pass: pmix",
                        "container", "pass: present",
                        "dataset images", "pass: present",
                        "devices", "pass: 4 devices"));
        assertThat(host.result(Checks.container(container))).isEqualTo("fail: no singularity");
        assertThat(host.result(Checks.modules("runtime", "quiet-failure", "other")))
                .startsWith("fail: quiet-failure")
                .contains("other: unknown");

        host.withVariable("CUDA_VISIBLE_DEVICES", "0,1,2");
        assertThat(results(Profiles.forLaunch(launch)).get("devices"))
                .startsWith("fail")
                .contains("only 3 fit");
    }

    @Test
    void anOldSlurmListsItsPluginsDifferently() {
        assertThat(host.result(Checks.mpiPlugin(Mpi.PMIX))).isEqualTo("fail: no srun");
        host.with("srun", "printf 'srun: MPI types are...\\nsrun: none\\nsrun: pmi2\\n' >&2");
        assertThat(host.result(Checks.mpiPlugin(Mpi.PMIX))).isEqualTo("fail: only none, pmi2");
        assertThat(host.result(Checks.mpiPlugin(Mpi.PMI2))).isEqualTo("pass: pmi2");
    }

    @Test
    void imagesAndBindsAreLookedForButNoRegistryIsAsked() {
        host.with("apptainer", "").printing("srun", "--container-image=[USER@][REGISTRY#]IMAGE");
        assertThat(host.result(Checks.container(
                        Container.apptainer("/no.sif").addBind("/none", "/x").build())))
                .isEqualTo("fail: cannot read /no.sif, /none");
        assertThat(host.result(
                        Checks.container(Container.apptainer("docker://torch").build())))
                .startsWith("warn");
        assertThat(host.result(Checks.container(Container.pyxis("/no.sqsh").build())))
                .isEqualTo("fail: cannot read /no.sqsh");
        assertThat(host.printing("srun", "usage")
                        .result(Checks.container(Container.pyxis("torch").build())))
                .isEqualTo("fail: no Pyxis plugin in srun");
    }

    @Test
    void pathsAreLookedForWhereTheJobWouldFindThem() {
        host.with("apptainer", "").printing("srun", "--container-image").withFile("/a.sif", "");

        assertThat(host.result(Checks.container(Container.singularity("~/a.sif")
                        .addBind("~/bin", "/a")
                        .addBind("$TMPDIR", "/b")
                        .build())))
                .isEqualTo("pass: present, but only the job knows $TMPDIR");
        assertThat(host.result(Checks.container(
                        Container.pyxis("lost.sqsh").addBind("~/lost", "/a").build())))
                .isEqualTo("fail: cannot read ./lost.sqsh, " + host.path("lost"));
    }

    @Test
    void aJobThatIsNotRunningCannotBeEntered() {
        Preflight preflight = Preflight.builder().addChecks(Checks.sameUser()).build();
        assertThatThrownBy(() -> preflight.runInAllocation(host.printing("squeue", "7|PENDING|(Priority)"), "7"))
                .hasMessageContaining("Job 7 is PENDING");
        assertThatThrownBy(() -> preflight.runInAllocation(host.with("squeue", "echo Invalid job id >&2; exit 1"), "7"))
                .hasMessageContaining("Invalid job id");
        assertThatThrownBy(() -> preflight.runInAllocation(host, System.getenv("NO_SUCH_JOB_ID")))
                .hasMessageStartingWith("jobId must be a number");
        assertThatThrownBy(() -> preflight.runInAllocation(host, "7 --x")).isInstanceOf(InvalidValueException.class);
    }

    @Test
    void wmlAcceleratorAsksForIbmsPrerequisites() {
        WmlAccelerator site = WmlAccelerator.builder()
                .addManagementHosts("m1")
                .addManagementHosts(List.of("m2"))
                .build();
        assertThat(Profiles.wmlAccelerator(site))
                .map(check -> check.name() + ": " + check.wanted())
                .containsExactly(
                        "operating system: rhel 7.6 or 7.7",
                        "architecture: x86_64 or ppc64le",
                        "privileges: root or passwordless sudo",
                        "repositories: optional, extras and EPEL enabled",
                        "programs: wget, nano, bzip2",
                        "kernel headers: those of the running kernel",
                        "memory hot-add rule: disabled on POWER9",
                        "vm.max_map_count: at least 262144",
                        "ids of egoadmin: the same UID and GID on all hosts",
                        "processes of egoadmin: at least 65536",
                        "open files of egoadmin: at least 65536",
                        "processes of root: at least 65536",
                        "open files of root: at least 65536",
                        "ports: 9243, 9280, 5000, 5001, 27017, 6379 open on m[1-2]",
                        "Elasticsearch heap: 6 to 8 GiB",
                        "/dli_shared_fs shared: what one host writes, the others read",
                        "/dli_shared_fs empty: empty",
                        "/dli_shared_fs free space: at least 2 GiB",
                        "/dli_shared_fs owner: egoadmin",
                        "/dli_shared_fs mode: 755",
                        "/dli_result_fs owner: egoadmin",
                        "/dli_result_fs mode: 1733",
                        "/dli_data_fs readable by egoadmin: readable by egoadmin, if it exists",
                        "old NVIDIA packages: none of CUDA before 10.2 or of a driver before 440",
                        "NVIDIA driver: 440 or later",
                        "persistence daemon: running and enabled",
                        "compute mode: Exclusive_Process");
        assertThat(Profiles.wmlAccelerator(site.toBuilder().installed(true).build()))
                .noneMatch(check -> check.wanted().equals("empty"));
    }

    @Test
    void theMemoryHotAddRuleIsDisabledInACopyOnPower9() {
        String rules = """
                SUBSYSTEM=="cpu", ATTR{online}=="0", ATTR{online}="1"
                ATTR{state}=="offline", ATTR{state}="$env{.state}"
                """;
        host.owning("/proc/cpuinfo")
                .owning("/etc/udev")
                .owning("/lib/udev")
                .withReal("cp")
                .withFile("/lib/udev/rules.d/40-redhat.rules", rules)
                .withFile("/etc/udev/rules.d/.keep", "");
        Check check = wml("memory hot-add rule");
        assertThat(host.withFile("/proc/cpuinfo", "cpu : POWER8").result(check))
                .isEqualTo("not applicable: not POWER9");
        Report report = StubHost.run(check, host.withFile("/proc/cpuinfo", "cpu : POWER9, altivec supported"));

        host.mend(report);
        assertThat(host.mend(report).stderr()).contains("Reboot");

        assertThat(host.result(check)).isEqualTo("pass: disabled");
        assertThat(host.path("etc/udev/rules.d/40-redhat.rules")).hasContent(rules.replace("\nATTR", "\n#ATTR"));
    }

    @Test
    void disabledAndSourceRepositoriesDoNotCount() {
        host.owning("/proc/cpuinfo")
                .owning("/etc/yum")
                .withFile("/proc/cpuinfo", "POWER9")
                .withFile("/etc/yum.repos.d/a.repo", """
                [rhel-7-for-power-9-optional-rpms]
                enabled = 0
                [rhel-7-for-power-9-optional-source-rpms]
                enabled = 1
                [rhel-7-for-power-9-extras-rpms]
                enabled_metadata = 0
                [epel]
                enabled=1
                """);
        Finding finding = host.finding(wml("repositories"));
        assertThat(finding.found()).isEqualTo("no optional");
        assertThat(finding.remedy())
                .containsExactly("subscription-manager repos --enable=rhel-7-for-power-9-optional-rpms");
    }

    @ParameterizedTest
    @CsvSource({"-Xmx1g -Xmx6144m, pass: 6 GiB", "-Xmx8G, pass: 8 GiB", "-Xmx4g, fail: 4 GiB", "-Xmx9g, fail: 9 GiB"})
    void theLargestElasticsearchHeapCounts(String options, String result) {
        String main = " org.elasticsearch.bootstrap.Elasticsearch\n";
        host.printing("ps", "java -Xmx2g" + main + "java -Xmx32g Other\njava " + options + main);
        assertThat(host.result(wml("Elasticsearch heap"))).isEqualTo(result);
    }

    @Test
    void beforeElasticsearchRunsThereMustBeRoomForIt() {
        host.printing("ps", "init").owning("/proc/meminfo");
        assertThat(host.withFile("/proc/meminfo", "MemTotal: 4194304 kB\n").result(wml("Elasticsearch heap")))
                .isEqualTo("fail: only 4 GiB of memory");
        assertThat(host.withFile("/proc/meminfo", "MemTotal: 67108864 kB\n").result(wml("Elasticsearch heap")))
                .startsWith("not applicable");
        assertThat(host.owning("/dli_data_fs")
                        .with("id", "echo 1")
                        .with("runuser", "")
                        .with("sudo", "")
                        .result(wml("/dli_data_fs readable by egoadmin")))
                .isEqualTo("not applicable: missing, which is allowed");
    }

    @ParameterizedTest
    @CsvSource({"ppc64le, fail: not running", "x86_64, warn: not running"})
    void persistenceIsRequiredOnPowerAndAdvisedElsewhere(String machine, String result) {
        host.with("nvidia-smi", "").with("systemctl", "exit 3").printing("uname", machine);
        assertThat(host.result(wml("persistence daemon"))).isEqualTo(result);
    }

    @ParameterizedTest
    @CsvSource({"source", "program"})
    void aBuiltInOrAFunctionOfTheProbeIsNoProgram(String word) {
        assertThat(results(Profiles.forLaunch(Launch.builder().command(word).build())))
                .isEqualTo(Map.of("program", "fail: not found, or not executable"));
    }
}
