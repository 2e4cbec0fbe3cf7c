package dev.fanfleet.launch.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.launch.FailureCause;
import dev.fanfleet.launch.JobResult;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.Launch;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class FakeLauncherTest {
    private static final Launch LAUNCH =
            Launch.builder().name("train").command("python", "train.py").build();

    private final FakeLauncher launcher = FakeLauncher.create();

    @Test
    void aTestMovesAJobThroughItsStates() {
        FakeJob job = launcher.submit(LAUNCH);
        CompletableFuture<JobResult> end = job.awaitAsync();
        job.awaitAsync().cancel(true);
        assertThat(job.status().state()).isEqualTo(JobState.PENDING);
        assertThat(launcher.jobs()).containsExactly(job);

        job.start("gpu1").print("step 1");
        List<String> lines = new ArrayList<>();
        job.follow(line -> {
            lines.add(line);
            if (line.equals("step 1")) {
                job.fail(3, "RuntimeError: CUDA out of memory");
            }
        });
        job.cancel();

        assertThat(lines).containsExactly("step 1", "RuntimeError: CUDA out of memory");
        assertThat(end).isCompletedWithValue(job.await());
        assertThat(job.status().cause()).hasValue(FailureCause.GPU_OUT_OF_MEMORY);
        assertThat(job.status()).hasToString("Job 1 failed on gpu1, exit code 3: task 0 exited with code 3");
        assertThat(launcher.jobs()).isEmpty();
        assertThat(launcher.find("1")).hasValue(job);
        assertThatThrownBy(job::succeed).hasMessageContaining("already ended");
    }

    @Test
    void aCallbackEndsEachJobAsItComes() {
        launcher.onSubmit(job -> job.end(job.id().equals("1") ? JobState.UNKNOWN : JobState.SUCCEEDED));

        assertThatThrownBy(launcher.submit(LAUNCH).await()::requireSuccess).isInstanceOf(OutcomeUnknownException.class);
        assertThat(launcher.submit(LAUNCH).await().succeeded()).isTrue();
        assertThat(launcher.submitted()).map(FakeJob::launch).containsExactly(LAUNCH, LAUNCH);
    }
}
