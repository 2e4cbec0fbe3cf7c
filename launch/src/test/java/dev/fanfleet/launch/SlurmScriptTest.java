package dev.fanfleet.launch;

import static dev.fanfleet.launch.JobFixtures.gpus;
import static dev.fanfleet.launch.JobFixtures.sh;
import static dev.fanfleet.launch.StubPrograms.script;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Mps;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Mount;
import dev.fanfleet.core.Size;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Batch scripts, read, and run by real bash with stand-ins for Slurm and the devices' tools. */
class SlurmScriptTest {
    @TempDir
    Path directory;

    private StubPrograms stubs;

    @BeforeEach
    void makeStubs() {
        stubs = StubPrograms.ofCluster(directory);
    }

    private String output(Launch.Builder launch, Map<String, String> variables) {
        CommandResult result = stubs.run(launch.build(), variables);
        assertThat(result.succeeded()).as("%s", result).isTrue();
        return result.stdout();
    }

    @Test
    void usersTextStaysInsideTheSummarysComments() {
        Mount mount = Mount.builder()
                .dataset("d\u2028#SBATCH")
                .path(stubs.directory.toString())
                .build();
        String text = "a\n#SBATCH --nodes=9\ntouch escaped\r\\";
        Launch.Builder launch = Launch.builder().addMounts(mount).command("printf", "%s", text, "x".repeat(5_000));

        List<String> lines = script(launch.build()).lines().toList();

        assertThat(lines.get(1))
                .startsWith("# Runs:      printf %s $'a\\n#SBATCH")
                .endsWith("xxx...");
        assertThat(lines.get(2)).isEqualTo("# On:        1 node with 1 rank");
        assertThat(lines.get(3)).startsWith("# Dataset:   d\\u2028#SBATCH at /");
        assertThat(output(launch, Map.of())).startsWith(text);
        assertThat(directory.resolve("escaped")).doesNotExist();
    }

    @Test
    void aCommandThatNamesHelpersIsOnlyText() {
        String text = "ff_task ff_mps_start\u2028ff_new() { ff_finish";

        assertThat(output(Launch.builder().command("printf", "%s", text), Map.of()))
                .isEqualTo(text);
    }

    @Test
    void everyVendorHasAWayToFindItsGrantedDevices() {
        for (Vendor vendor : Vendor.values()) {
            Launch launch = sh("true")
                    .devices(DeviceSelector.builder(vendor).count(1).build())
                    .build();

            assertThat(script(launch)).contains("\nff_find_devices() {");
        }
    }

    /** bash adds indentation when it prints the functions, and Linux must still accept them as one argument. */
    @Test
    void theLongestCommandStillRunsWithTheMostHelpers() {
        stubs.add("torchrun", "#!/bin/bash\nlast=${*: -1}; echo ${#last}\n");
        Launch.Builder launch = Launch.builder()
                .tasksPerNode(50)
                .devices(gpus(1))
                .mps(Mps.builder().build())
                .addMounts(Mount.builder()
                        .dataset("d")
                        .path(stubs.directory.toString())
                        .build())
                .container(Container.apptainer("a.sif")
                        .cleanEnvironment(true)
                        .adaptScript(stubs.add("adapt", "#!/bin/sh\nexec \"$@\"\n"))
                        .build());
        int length = 124_000;
        while (catchThrowable(() -> script(launch.build())) != null) {
            length -= 100;
            launch.torchrun("a.py", "x".repeat(length));
        }

        assertThat(length).isGreaterThan(110_000);
        assertThat(output(launch, Map.of("CUDA_VISIBLE_DEVICES", "0"))).isEqualTo(length + "\n");
    }

    @Test
    void everyOptionBecomesADirective() {
        SlurmOptions slurm = SlurmOptions.builder()
                .account("ai")
                .partition("gpu")
                .qos("high")
                .reservation("r1")
                .constraint("h100&ib")
                .exclusive(true)
                .nodeList("n[1-2]")
                .excludedNodes("n3")
                .array("0-9%2")
                .addDependencies("afterok:4", "singleton")
                .warningTime(Duration.ofSeconds(90))
                .requeueLimit(3)
                .addSbatchOptions("--comment=a \"b\" #\\", "--hold")
                .build();
        Launch launch = sh("true")
                .name("a/b 100%")
                .nodes(2)
                .tasksPerNode(2)
                .cpusPerTask(4)
                .memoryPerNode(Size.kibibytes(1500))
                .timeLimit(Duration.ofHours(4))
                .devicesPerTask(DeviceSelector.nvidia().count(2).model("H100").build())
                .workingDirectory("/runs/%j")
                .errorFile("/logs/%j.err")
                .slurm(slurm)
                .build();

        assertThat(script(launch)
                        .lines()
                        .takeWhile(line -> line.isEmpty() || line.startsWith("#"))
                        .filter(line -> line.startsWith("#SBATCH --"))
                        .map(line -> line.substring(10)))
                .containsExactly(
                        "job-name=\"a/b 100%\"",
                        "nodes=2",
                        "ntasks-per-node=2",
                        "cpus-per-task=4",
                        "mem=2M",
                        "time=04:00:00",
                        "gpus-per-node=h100:4",
                        "chdir=/runs/%j",
                        "output=\"/runs/%%j/a_b 100%%-%A_%a.out\"",
                        "error=/logs/%A_%a.err",
                        "account=ai",
                        "partition=gpu",
                        "qos=high",
                        "reservation=r1",
                        "constraint=\"h100&ib\"",
                        "nodelist=n[1-2]",
                        "exclude=n3",
                        "exclusive",
                        "array=0-9%2",
                        "dependency=afterok:4,singleton",
                        "kill-on-invalid-dep=yes",
                        "signal=B:USR1@90",
                        "requeue",
                        "open-mode=append",
                        "comment=\"a \\\"b\\\" #\\\\\"",
                        "hold");
    }

    @Test
    void otherKindsOfDeviceAreAskedForByTheirResource() {
        DeviceSelector mig =
                DeviceSelector.nvidia().count(1).migProfile("1g.10gb").build();
        SlurmOptions gaudi = SlurmOptions.builder().deviceResource("gaudi").build();

        assertThat(script(sh("true").devices(mig).build())).contains("#SBATCH --gpus-per-node=1g.10gb:1\n");
        assertThat(script(sh("true")
                        .slurm(SlurmOptions.builder().shards(2).build())
                        .build()))
                .contains("--gres=shard:2\n");
        assertThat(script(sh("true")
                        .devices(DeviceSelector.gaudi().count(8).build())
                        .slurm(gaudi)
                        .build()))
                .contains("#SBATCH --gres=gaudi:8\n");
    }

    @ParameterizedTest
    @CsvSource({
        "PT48H, 2-00:00:00",
        "PT29S, 00:01:00",
        "PT0.001S, 00:01:00",
        "PT23H59M1S, 1-00:00:00",
        "PT90M, 01:30:00"
    })
    void timeLimitsAreRoundedUpAndNeverUnlimited(Duration limit, String text) {
        assertThat(script(sh("true").timeLimit(limit).build())).contains("#SBATCH --time=" + text + "\n");
    }

    @Test
    void valuesArriveOnceQuotedAndStayOutOfSrunsArguments() {
        Launch.Builder launch = sh("printf '%s|' \"$CMD\" \"$IDS\" \"$ODD\"")
                .putEnvironment("CMD", "srun -N 1 --cpu_bind=cores")
                .putEnvironment("IDS", "0,1")
                .putEnvironment("ODD", "it's \"x\" $HOME")
                .cpusPerTask(4)
                .mpi(Mpi.PMI2);

        assertThat(output(launch, Map.of())).isEqualTo("srun -N 1 --cpu_bind=cores|0,1|it's \"x\" $HOME|");
        assertThat(stubs.arguments("srun"))
                .containsExactly("--export=ALL", "--kill-on-bad-exit=1", "--mpi=pmi2", "--cpus-per-task=4");
        assertThat(script(launch.build()))
                .containsOnlyOnce("--export")
                .containsOnlyOnce("cpu_bind")
                .contains("#SBATCH --cpus-per-task=4\n");
    }

    @Test
    void awkwardArgumentsAndValuesArriveByteForByte() {
        AwkwardText text = new AwkwardText(1);
        for (int i = 0; i < 25; i++) {
            List<String> words = List.of(text.any(), text.any(), "", text.any());
            Launch.Builder launch = Launch.builder()
                    .putEnvironment("VALUE", words.get(0))
                    .command("bash", "-c", "printf '%s\\0' \"$VALUE\" \"$@\"", "bash", words.get(1), "", words.get(3));
            if (i % 2 == 0) {
                launch.container(Container.apptainer(text.name().replaceAll("^-|\\p{Cntrl}", "_") + ".sif")
                        .build());
            }

            assertThat(output(launch, Map.of())).isEqualTo(String.join("\0", words) + "\0");
        }
    }

    /** With control groups Slurm signals no further than that, unlike the lab's. */
    @ParameterizedTest
    @CsvSource({"TERM, 0, 143", "TERM, 9, 9", "USR1, 0, 0", "USR2, 9, 9"})
    void aSignalToTheTasksShellReachesTheCommandAndOnlySigtermRulesOutSuccess(
            String signal, int exitCode, int jobsCode) {
        Launch launch = sh("""
                shell=$(($(ps -o ppid= -p $PPID)))
                trap 'echo heard; exit $CODE' $SIGNAL
                until ((0x$(awk '/SigCgt/ { print $2 }' /proc/$shell/status) & 0x800)); do sleep 0.05; done # USR2
                kill -$SIGNAL $shell
                while :; do sleep 0.05; done""")
                .putEnvironment("SIGNAL", signal)
                .putEnvironment("CODE", "" + exitCode)
                .build();

        CommandResult result = stubs.run(launch, Map.of());

        assertThat(result.stdout()).isEqualTo("heard\n");
        assertThat(result.exitCode()).isEqualTo(jobsCode);
    }

    @Test
    void aPathThatLacksSrunReachesOnlyTheCommand() {
        assertThat(output(
                        Launch.builder().putEnvironment("PATH", "/none").command("/bin/sh", "-c", "echo $PATH"),
                        Map.of()))
                .isEqualTo("/none\n");
    }

    @Test
    void ranksOfAJobShareAPortThatDiffersBetweenJobsUnlessItIsSet() {
        Launch.Builder launch = sh("echo $MASTER_ADDR:$MASTER_PORT").tasksPerNode(2);

        assertThat(stubs.run(launch.build(), 1001, Map.of()).stdout()).isEqualTo("node1:21001\nnode1:21001\n");
        assertThat(stubs.run(launch.build(), 1002, Map.of()).stdout()).isEqualTo("node1:21002\nnode1:21002\n");
        assertThat(output(launch.putEnvironment("MASTER_PORT", "777"), Map.of()))
                .isEqualTo("node1:777\nnode1:777\n");
    }

    @Test
    void tasksTakeOnlyTheGpusThatWereGranted() {
        Launch.Builder launch = sh("echo $CUDA_VISIBLE_DEVICES").tasksPerNode(2).devices(gpus(4));
        Map<String, String> granted = Map.of("CUDA_VISIBLE_DEVICES", "2,3,6,7");

        assertThat(output(launch, granted)).isEqualTo("2,3\n6,7\n");
        assertThat(output(launch.pinDevices(false), granted)).isEqualTo("2,3,6,7\n2,3,6,7\n");
        assertThat(stubs.run(launch.build(), Map.of("CUDA_VISIBLE_DEVICES", "2"))
                        .stderr())
                .contains("too few devices: '2'");
    }

    @Test
    void gaudiModulesAreResolvedOnTheNode() {
        Launch.Builder launch = sh("echo $HABANA_VISIBLE_MODULES/$HLS_MODULE_ID")
                .tasksPerNode(2)
                .devices(DeviceSelector.gaudi().count(2).build());

        assertThat(output(launch, Map.of("HABANA_VISIBLE_DEVICES", "4,7"))).isEqualTo("2,3/2\n2,3/3\n");
        assertThat(output(launch, Map.of("SLURM_STEP_GPUS", "0,1"))).isEqualTo("4,5/4\n4,5/5\n");
        assertThat(stubs.run(launch.build(), Map.of()).stderr()).contains("cannot tell which 2 Gaudi cards");
        stubs.add("hl-smi", "#!/bin/sh\nprintf '0, N/A\\n1, N/A\\n'\n");
        assertThat(stubs.run(launch.build(), Map.of()).stderr()).contains("cannot tell the modules");
    }

    @Test
    void aSitesDaemonsAreUsedByHostIndexAndMustAnswer() {
        Launch.Builder launch = sh("echo $CUDA_MPS_PIPE_DIRECTORY $CUDA_VISIBLE_DEVICES")
                .tasksPerNode(4)
                .devices(gpus(2));
        Map<String, String> confined = Map.of("CUDA_VISIBLE_DEVICES", "0,1", "SLURM_STEP_GPUS", "2,3");
        launch.mps(Mps.bright().build());
        assertThat(stubs.run(launch.build(), confined).stderr())
                .contains("no answer from an MPS daemon at /var/spool/cuda_mps/mps_2");

        stubs.add("nvidia-cuda-mps-control", "#!/bin/sh\ncat >>\"$STUBS/told\"; echo 100.0\n");
        String bright = "/var/spool/cuda_mps/mps_";
        assertThat(output(launch, confined).lines())
                .containsExactly(bright + "2 0", bright + "2 0", bright + "3 0", bright + "3 0");
        assertThat(output(launch.mps(Mps.builder().sitePipeDirectory("/run/mps").build()), confined))
                .endsWith("/run/mps GPU-of-index-1\n");
        assertThat(stubs.note("told")).isNotEmpty().doesNotContain("quit");
    }

    @Test
    void aPyxisContainerIsGivenTheDirectoryOfTheMpsPipes() {
        Launch.Builder launch = sh("echo $CUDA_VISIBLE_DEVICES")
                .devices(gpus(1))
                .container(Container.pyxis("image").build())
                .mps(Mps.builder().build());
        Map<String, String> granted = Map.of("CUDA_VISIBLE_DEVICES", "3", "SLURM_STEP_GPUS", "3");

        assertThat(output(launch, granted)).isEqualTo("0\n");
        assertThat(stubs.note("mps.log")).isEqualTo("start local 3\nquit local daemon\n");
        assertThat(stubs.arguments("srun")).anyMatch(option -> option.endsWith(",/tmp:/tmp"));
        assertThat(script(launch.mps(Mps.bright().build()).build()))
                .contains(",/var/spool/cuda_mps:/var/spool/cuda_mps ");
    }

    @Test
    void anotherDatasetAtTheSamePathIsNotTakenForOurs() throws IOException {
        Path marker = Files.writeString(directory.resolve("marker"), "volume-12\n");
        Mount.Builder mount = Mount.builder().dataset("imagenet").path(directory.toString());

        assertThat(output(
                        sh("echo ran")
                                .addMounts(mount.marker(marker.toString(), "volume-12")
                                        .build()),
                        Map.of()))
                .isEqualTo("ran\n");
        CommandResult other = stubs.run(
                sh("echo ran")
                        .addMounts(mount.marker(marker.toString(), "volume-1").build())
                        .build(),
                Map.of());
        assertThat(other.stdout()).isEmpty();
        assertThat(other.stderr()).contains("lacks the dataset imagenet", "holds something else");
    }

    @Test
    void aJobThatRanNothingFails() {
        Container lazy = Container.apptainer("a.sif")
                .adaptScript(stubs.add("adapt", "#!/bin/sh\nexit 0\n"))
                .build();

        assertThat(stubs.run(sh("true").container(lazy).build(), Map.of()).toString())
                .contains("exit code 1", "ran nothing");
        assertThat(stubs.run(sh("true").addSetupLines("exit 0").build(), Map.of())
                        .exitCode())
                .isEqualTo(1);
    }

    @Test
    void pathsWithSpacesReachApptainerAsOneArgumentEach() throws IOException {
        String home = Files.createDirectory(directory.resolve("run (1)")).toString();
        Container container = Container.apptainer("/data/why - space/u.sif")
                .addBind("/a b", "/c")
                .build();

        output(sh("true").workingDirectory(home).container(container), Map.of());

        assertThat(stubs.arguments("apptainer"))
                .containsSequence("--pwd", home)
                .containsSequence("--bind", "/a b:/c", "/data/why - space/u.sif", "bash");
    }

    @Test
    void aCleanContainerKeepsWhatTheTaskWasGivenAndNothingElse() {
        Launch.Builder launch =
                sh("echo ${CUDA_VISIBLE_DEVICES-unset} $PMIX_RANK $PMIX_MCA_gds ${PMIX_MCA_psec-unset} ${OTHER-unset}")
                        .mpi(Mpi.PMIX)
                        .putEnvironment("PMIX_MCA_gds", "hash")
                        .container(Container.apptainer("a.sif")
                                .cleanEnvironment(true)
                                .build());

        assertThat(output(launch, Map.of("OTHER", "x"))).isEqualTo("unset 3 hash unset unset\n");
        assertThat(output(launch.putEnvironment("PMIX_MCA_psec", "native"), Map.of("CUDA_VISIBLE_DEVICES", "1")))
                .isEqualTo("1 3 hash native unset\n");
        assertThat(stubs.arguments("srun")).contains("--mpi=pmix");
        assertThat(stubs.arguments("apptainer")).contains("--cleanenv");
    }

    @Test
    void pyxisIsToldTheImageTheReadOnlyDatasetAndTheVariablesThatMustWin() {
        Launch.Builder launch = sh("echo $RANK")
                .workingDirectory(directory.toString())
                .putEnvironment("TOKEN", "x")
                .container(Container.pyxis("nvcr.io#nvidia/pytorch:24.01").build());
        Mount mount =
                Mount.builder().dataset("d").path(stubs.directory.toString()).build();

        assertThat(output(launch.addMounts(mount), Map.of())).isEqualTo("0\n");
        assertThat(stubs.arguments("srun"))
                .contains(
                        "--container-image=nvcr.io#nvidia/pytorch:24.01",
                        "--container-env=MASTER_ADDR,MASTER_PORT,PYTHONUNBUFFERED,TOKEN")
                .anyMatch(option -> option.startsWith("--container-mounts=") && option.endsWith(mount.path() + ":ro"));
        launch.addMounts(Mount.builder().dataset("lost").path("/none").build());
        assertThat(stubs.run(launch.build(), Map.of()).stderr()).contains("lacks the dataset lost");
    }

    @Test
    void aJobThatSlurmPreEmptedFailsThoughNoTaskGotSigterm() {
        stubs.add("squeue", "#!/bin/sh\necho '2026-01-02T03:04:05|RUNNING|None'\n");

        assertThat(stubs.run(sh("true").build(), Map.of()).exitCode()).isEqualTo(143);
        assertThat(directory.resolve(".fanfleet/1001.result")).content().contains("pre-empted", "2026-01-02T03:04:05");
    }

    /** Runs the script with its logs opened for appending, as Slurm does, and returns what they hold. */
    private String logsAfter(Launch launch, Map<String, String> variables) {
        return stubs.shell(variables)
                .run(Command.of(
                        "sh",
                        "-c",
                        "SLURM_JOB_ID=7 \"$0\" >>out 2>>err; cat out err",
                        stubs.add("job.sbatch", script(launch))))
                .stdout();
    }

    @Test
    void theTimeLimitIsNotedThoughItsSigtermAlsoEndsTheScriptsQuestionToSlurm() {
        stubs.add("squeue", "#!/bin/sh\nmkdir asked && kill -TERM $$\necho 'N/A|COMPLETING|TimeLimit'\n");

        stubs.run(sh("true").build(), Map.of());

        assertThat(directory.resolve(".fanfleet/1001.result")).content().contains("slurm COMPLETING TimeLimit");
    }

    @Test
    void onlyAJobsFirstStartEmptiesItsLogs() throws IOException {
        Launch.Builder launch = sh("printf o; printf e >&2").outputFile("out").errorFile("err");
        Map<String, String> restarted = Map.of("SLURM_RESTART_COUNT", "1");
        Files.writeString(directory.resolve("out"), "earlier");
        Files.writeString(directory.resolve("err"), "earlier");

        assertThat(script(launch.build())).contains("#SBATCH --open-mode=append\n");
        assertThat(logsAfter(launch.build(), restarted))
                .as("requeued before its script ever ran")
                .isEqualTo("oe");
        assertThat(logsAfter(launch.build(), restarted)).isEqualTo("ooee");
        assertThat(logsAfter(launch.build(), Map.of()))
                .as("a new job with the same id")
                .isEqualTo("oe");
        launch.slurm(
                SlurmOptions.builder().addSbatchOptions("--open-mode=append").build());
        assertThat(logsAfter(launch.build(), Map.of())).isEqualTo("ooee");
    }

    @Test
    void whatTheSitesPrologWroteToANewLogStays() throws IOException {
        Files.writeString(Files.createDirectory(directory.resolve(".fanfleet")).resolve("submitted"), "");
        Files.setLastModifiedTime(
                directory.resolve(".fanfleet/submitted"),
                FileTime.from(Instant.now().minusSeconds(9)));
        Files.writeString(directory.resolve("out"), "prolog ");
        assumeThat(stubs.shell(Map.of())
                        .run(Command.of("stat", "-c", "%W", "out"))
                        .stdout())
                .as("the file system keeps the time of creation")
                .isNotEqualTo("0\n");

        assertThat(logsAfter(sh("printf o").build(), Map.of())).isEqualTo("prolog o");
        assertThat(logsAfter(sh("printf o").outputFile("out").build(), Map.of()))
                .as("a log that other jobs share")
                .isEqualTo("o");
    }

    @Test
    void aWarningThatCameBeforeTheTasksDoesNotRuleOutSuccess() {
        Launch.Builder launch = sh("echo finished")
                .addSetupLines("kill -USR1 $$")
                .timeLimit(Duration.ofHours(1))
                .slurm(SlurmOptions.builder().warningTime(Duration.ofMinutes(1)).build());

        assertThat(output(launch, Map.of())).isEqualTo("finished\n");
    }

    @ParameterizedTest
    @CsvSource({"cgroup, own", "linuxproc, own", "pgid, shared"})
    void aCommandHasItsOwnProcessGroupUnlessSlurmWouldLoseIt(String tracking, String group) {
        stubs.add("scontrol", "#!/bin/sh\necho ProctrackType = proctrack/" + tracking + "\n");

        assertThat(output(sh("(($(ps -o pgid= -p $$) == $$)) && echo own || echo shared"), Map.of()))
                .isEqualTo(group + "\n");
    }

    @Test
    void aDatasetIsOpenDuringTheSetUpWhichMayAlsoMountIt() throws IOException {
        Mount mount = JobFixtures.dataset(directory);
        Mount later =
                Mount.builder().dataset("later").path(directory + "/later").build();
        Launch.Builder launch = sh("true")
                .addMounts(mount, later)
                .addSetupLines("find /proc/$$/fd/ -lname '*/data set' -printf '%l\\n' 2>&1", "mkdir -p later/shard");

        assertThat(output(launch, Map.of())).isEqualTo(mount.path() + "\n");
    }

    @ParameterizedTest
    @CsvSource({
        "partition_prio, REQUEUE, cancel, true",
        "partition_prio, CANCEL, requeue, false",
        "qos, CANCEL, requeue, true",
        "qos, REQUEUE, cancel, false",
        "qos, REQUEUE, cluster, true"
    })
    void aPreEmptedJobRequeuesItselfWhereSlurmWould(String type, String partition, String qos, boolean requeued) {
        stubs.add("squeue", "#!/bin/sh\necho '2026-01-02T03:04:05|RUNNING|None'\n");
        stubs.add("sacctmgr", "#!/bin/sh\necho " + qos + "\n");
        stubs.add("scontrol", """
                #!/bin/sh
                case $* in
                  *config*) echo 'SLURM_VERSION = 23.11.4'; echo 'PreemptType = preempt/%s'; echo 'PreemptMode = %2$s' ;;
                  *partition*) echo '   OverTimeLimit=NONE PreemptMode=%s' ;;
                  requeue*) echo $2 >"$STUBS/requeued" ;;
                esac
                """.formatted(type, partition));

        stubs.run(sh("true").build(), Map.of());

        assertThat(stubs.note("requeued")).isEqualTo(requeued ? "1001\n" : "");
    }

    @Test
    void onlyTheScriptsOwnRequeuesCountAgainstTheLimit() {
        stubs.add("scontrol", "#!/bin/sh\necho node1; [ $1 != requeue ] || echo $2 >>\"$STUBS/requeued\"\n");
        Launch launch = sh("true")
                .addSetupLines("kill -USR1 $$")
                .timeLimit(Duration.ofHours(1))
                .slurm(SlurmOptions.builder()
                        .warningTime(Duration.ofMinutes(1))
                        .requeueLimit(2)
                        .build())
                .build();

        for (String restarts : List.of("5", "6", "9")) {
            stubs.run(launch, Map.of("SLURM_RESTART_COUNT", restarts));
        }
        assertThat(stubs.note("requeued")).hasLineCount(2);

        stubs.run(launch, Map.of());
        assertThat(stubs.note("requeued")).as("a new job with the same id").hasLineCount(3);
    }

    @ParameterizedTest
    @CsvSource({
        "60, 570.86.15, 9.0, 48",
        "49, 470.57, [N/A], 48",
        "17, 570.86.15, 6.0, 16",
        "48, 570.86.15, 9.0,",
        "60, 590.44, 10.0,"
    })
    void theNodeRefusesMoreMpsClientsThanItsGpuServes(int tasks, String driver, String capability, Integer limit) {
        stubs.add(
                "nvidia-smi",
                "#!/bin/sh\ncase $* in *driver*) echo " + driver + ";; *) echo " + capability + "; esac\n");
        stubs.add("nvidia-cuda-mps-control", "#!/bin/sh\necho 100.0\n");
        Launch launch = sh("echo ran; exit 9")
                .tasksPerNode(tasks)
                .devices(gpus(1))
                .mps(Mps.bright().build())
                .build();

        CommandResult result = stubs.run(launch, Map.of("CUDA_VISIBLE_DEVICES", "0", "SLURM_STEP_GPUS", "0"));

        assertThat(result.stdout()).isEqualTo(limit == null ? "ran\n" : "");
        assertThat(result.stderr())
                .contains(limit == null ? "code 9" : tasks + " MPS clients on a GPU that serves " + limit);
    }

    @ParameterizedTest
    @CsvSource({"none", "apptainer", "pyxis"})
    void aDatasetIsOpenWhileTheCommandRunsAndNoLonger(String runtime) throws IOException {
        Mount mount = JobFixtures.dataset(directory);
        Launch.Builder launch = JobFixtures.lookingForUsersOf(mount);
        switch (runtime) {
            case "apptainer" -> launch.container(Container.apptainer("a.sif").build());
            case "pyxis" -> launch.container(Container.pyxis("image").build());
            default -> {}
        }

        assertThat(output(launch, Map.of())).isEqualTo("in use\n");
        assertThat(output(Launch.builder().command(launch.build().command()), Map.of()))
                .isEqualTo("unused\n");
    }

    @ParameterizedTest
    @CsvSource({"1, 1, true, true", "0, 1, true, false", "1, 137, true, false", "1, 1, false, false"})
    void aPinnedRankThatFailsLeadsToPinDevices(int rank, int code, boolean pin, boolean hint) throws IOException {
        Launch launch = sh("((RANK != " + rank + ")) || exit " + code)
                .tasksPerNode(2)
                .devices(gpus(2))
                .pinDevices(pin)
                .build();

        assertThat(stubs.run(launch, Map.of("CUDA_VISIBLE_DEVICES", "0,1")).exitCode())
                .isEqualTo(code);
        assertThat(Files.readString(directory.resolve(".fanfleet/1001.result")).contains("pinDevices(false)"))
                .isEqualTo(hint);
    }

    @Test
    void aProfileThatDoesNothingInsideAJobStillDefinesModule() throws IOException {
        Files.writeString(Files.createDirectory(directory.resolve("init")).resolve("bash"), """
                [ -z "$SLURM_NODELIST" ] || return
                module() { echo "$2 for $SLURM_NODELIST"; }""");

        assertThat(output(
                        sh("echo $SLURM_NODELIST").addModules("site-only"),
                        Map.of("MODULESHOME", directory.toString(), "SLURM_NODELIST", "n1")))
                .isEqualTo("site-only for n1\nn1\n");
    }

    @ParameterizedTest
    @CsvSource({
        "--rdzv_backend=c10d, --max-restarts=0, node1:21001",
        "--rdzv-b=c10d, --max-restarts=0, node1:21001",
        "--rdzv-backend=c10d, --rdzv-endpoint=mine:1, mine:1",
        "--rdzv-backend=etcd, --max-restarts=0, ''"
    })
    void onlyAC10dRendezvousWithoutAnEndpointIsGivenOne(String backend, String other, String endpoint) {
        stubs.add("torchrun", "#!/bin/sh\nprintf '%s\\n' \"$@\" | sed -n 's/^--rdzv.endpoint=//p'\n");

        assertThat(output(Launch.builder().torchrun(backend, other, "a.py"), Map.of())
                        .strip())
                .isEqualTo(endpoint);
    }

    @Test
    void slurmsMpsWithoutADaemonIsReportedOnceForEachNode() {
        Launch launch = sh("true")
                .tasksPerNode(2)
                .slurm(SlurmOptions.builder().mpsUnits(50).build())
                .build();

        CommandResult without = stubs.run(launch, Map.of());
        assertThat(without.succeeded()).isTrue();
        assertThat(without.stderr()).containsOnlyOnce("no MPS daemon answers");

        stubs.add("nvidia-cuda-mps-control", "#!/bin/sh\necho 100.0\n");
        assertThat(stubs.run(launch, Map.of()).stderr()).isEmpty();
    }

    @Test
    void byHandAWorkingDirectoryUnderTheHomeIsMade() {
        assertThat(output(sh("pwd").workingDirectory("~/a $run"), Map.of("HOME", directory.toString())))
                .isEqualTo(directory + "/a $run\n");
    }
}
