package dev.fanfleet.launch;

import static dev.fanfleet.launch.JobFixtures.LIMIT;
import static dev.fanfleet.launch.JobFixtures.lines;
import static dev.fanfleet.launch.JobFixtures.sh;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.CommandResult;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What becomes of the ranks' output, and what a failure says, with real processes. */
class RankOutputTest {
    @TempDir
    Path directory;

    private final LocalLauncher local = LocalLauncher.onThisHost();

    @AfterEach
    void close() {
        local.close();
    }

    private Job submit(Launch.Builder launch) {
        return local.submit(launch.workingDirectory(directory.toString()).build());
    }

    @Test
    void aFailureHasTheLinesOfTheRankThatCausedItThoughAnotherExitsSooner() {
        Instant before = Instant.now();
        JobResult result = submit(sh("""
                        if ((RANK == 0)); then
                          until [[ -e crashed ]]; do sleep 0.02; done
                          echo 'RuntimeError: Connection reset by peer' >&2; touch noticed; exit 1
                        fi
                        echo step 1; echo 'torch.OutOfMemoryError: CUDA out of memory.' >&2
                        touch crashed; until [[ -e noticed ]]; do sleep 0.02; done; sleep 0.3; exit 3""").name("train").tasksPerNode(2)).await(LIMIT);

        assertThat(result.exitCode()).hasValue(3);
        assertThat(result.status().name()).hasValue("train");
        assertThat(List.of(
                        before,
                        result.status().startTime().orElseThrow(),
                        result.status().endTime().orElseThrow()))
                .isSorted();
        assertThatThrownBy(result::requireSuccess).isInstanceOfSatisfying(JobFailedException.class, e -> {
            assertThat(e.failureCause()).hasValue(FailureCause.GPU_OUT_OF_MEMORY);
            assertThat(e.failedHost()).hasValue("localhost");
            assertThat(e.lastLines()).containsExactly("step 1", "torch.OutOfMemoryError: CUDA out of memory.");
            assertThat(e.getMessage()).startsWith(result + "\n").contains("smaller batch", "\n  step 1\n");
        });
    }

    @Test
    void aProcessThatIsLeftBehindHoldsUpNeitherTheLinesNorTheEnd() {
        JobResult result = submit(sh("setsid sleep 300 & printf 'last words'; kill -KILL $$"))
                .await(LIMIT);

        assertThat(result.exitCode()).hasValue(137);
        assertThat(result.lastLines()).startsWith("last words");
    }

    @Test
    void aMissingProgramAndAFailedSetUpAreExplained() {
        Job missing = submit(Launch.builder().command("no-such-program"));
        Job setUp = submit(sh("true").addSetupLines("echo no space >&2", "false"));

        assertThat(missing.await(LIMIT).cause()).hasValue(FailureCause.MISSING_PROGRAM);
        assertThat(setUp.await(LIMIT).lastLines()).containsExactly("no space");
    }

    @Test
    void anyBytesArriveUnchanged() throws IOException {
        byte[] bytes = new byte[3 << 20];
        new Random(1).nextBytes(bytes);
        Files.write(directory.resolve("data"), bytes);

        submit(sh("cat data; cat data >&2").outputFile("out").errorFile("err").rankLogs(true))
                .await(LIMIT)
                .requireSuccess();

        assertThat(directory.resolve("out")).hasBinaryContent(bytes);
        assertThat(directory.resolve("err")).hasBinaryContent(bytes);
        assertThat(directory.resolve("out.ranks/0.log")).hasSize(2L * bytes.length);
    }

    @Test
    void linesThatRanksWriteInPiecesStayWhole() {
        Job job = submit(sh("for i in {1..500}; do printf 'rank '; printf $RANK; echo; done")
                .tasksPerNode(3));

        assertThat(lines(job, "")).hasSize(1500).containsOnly("rank 0", "rank 1", "rank 2");
    }

    @Test
    void ranksHaveLabelsAndLogsWhichAreNotAnEarlierJobs() {
        Launch.Builder launch = sh("echo out $RANK; printf '\\r1%%\\r2%%\\r\\n\\nend' >&2")
                .tasksPerNode(2)
                .rankLabels(true)
                .rankLogs(true);
        Job job = submit(launch);

        assertThat(lines(job, "1: ")).containsExactly("1: ", "1: 1%", "1: 2%", "1: end", "1: out 1");
        assertThat(job.rankOutput(1)).isEqualTo("out 1\n\r1%\r2%\r\n\nend");
        assertThat(job.rankOutput(2)).isEmpty();

        submit(launch.outputFile("same")).await(LIMIT);
        Job later = submit(launch.tasksPerNode(1).command("echo", "later"));
        later.await(LIMIT);
        assertThat(later.rankOutput(0) + later.rankOutput(1)).isEqualTo("later\n");
    }

    @Test
    void aProgressBarIsFollowedWhileItsLineIsUnfinished() {
        Job job = submit(
                sh("printf '\\r1%%\\r2%%'; until [[ -e seen ]]; do sleep 0.02; done; printf '\\r\\n\\nend\\r\\n'"));
        List<String> lines = new ArrayList<>();

        job.follow(
                line -> {
                    lines.add(line);
                    touch("seen");
                },
                LIMIT);

        assertThat(lines).containsExactly("1%", "2%", "", "end");
    }

    private void touch(String name) {
        try {
            Files.writeString(directory.resolve(name), "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Test
    void pythonIsUnbufferedUnlessTheUserSaysOtherwiseAndACleanContainerKnowsTheAttempt() {
        StubPrograms stubs = StubPrograms.ofCluster(directory);
        Launch.Builder launch = sh("echo $APPTAINERENV_PYTHONUNBUFFERED/$APPTAINERENV_FANFLEET_ATTEMPT")
                .container(Container.apptainer("a.sif").cleanEnvironment(true).build());
        stubs.add("apptainer", "#!/bin/bash\nwhile [[ $1 != a.sif ]]; do shift; done; shift; exec \"$@\"\n");

        assertThat(List.of(
                        stubs.run(launch.build(), Map.of("FANFLEET_ATTEMPT", "2")),
                        stubs.run(launch.build(), Map.of("PYTHONUNBUFFERED", "")),
                        stubs.run(
                                launch.putEnvironment(Map.of("PYTHONUNBUFFERED", "", "FANFLEET_ATTEMPT", "3"))
                                        .build(),
                                Map.of())))
                .map(CommandResult::stdout)
                .containsExactly("1/2\n", "/\n", "/3\n");
    }
}
