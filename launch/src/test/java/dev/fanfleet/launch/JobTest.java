package dev.fanfleet.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.OutcomeUnknownException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a user's own job gets from the defaults. */
class JobTest {
    private record OwnJob(String id, Iterator<JobStatus> statuses, String output) implements Job {
        @Override
        public JobStatus status() {
            return statuses.next();
        }

        @Override
        public void cancel() {}
    }

    private static JobStatus.Builder status(JobState state) {
        return JobStatus.builder("7", state);
    }

    @Test
    void fourMethodsAreEnoughToWaitAndFollow() {
        List<JobStatus> statuses = List.of(
                status(JobState.RUNNING).build(),
                status(JobState.FAILED).exitCode(2).build());
        List<String> lines = new ArrayList<>();

        JobResult result = new OwnJob("7", statuses.iterator(), "a\nb\n").follow(lines::add);

        assertThat(result).hasToString("Job 7 failed, exit code 2");
        assertThat(lines).containsExactly("a", "b");
    }

    @Test
    void onlyASuccessGetsPastRequireSuccess() {
        JobResult success = JobResult.of(status(JobState.SUCCEEDED).build());
        assertThat(success.requireSuccess()).isSameAs(success);

        for (JobState state : List.of(JobState.FAILED, JobState.CANCELLED, JobState.TIMED_OUT)) {
            assertThatThrownBy(JobResult.of(status(state).reason("why").build())::requireSuccess)
                    .hasMessageContainingAll("Job 7", "why")
                    .isInstanceOfSatisfying(JobFailedException.class, e -> {
                        assertThat(e.jobId()).isEqualTo("7");
                        assertThat(e.state()).isEqualTo(state);
                    });
        }
        assertThatThrownBy(JobResult.of(status(JobState.UNKNOWN).build())::requireSuccess)
                .isInstanceOf(OutcomeUnknownException.class)
                .hasMessageContaining("Job 7");
    }

    @Test
    void usersTextStaysTextInHtml() {
        JobStatus element =
                JobStatus.builder("<e>", JobState.FAILED).reason("<r>").build();
        JobStatus array = status(JobState.FAILED)
                .schedulerState("<w>")
                .reason("<r>")
                .addHosts(List.of("<h>"))
                .putElement(0, element)
                .build();

        assertThat(new OwnJob("<i>", List.of(array).iterator(), "<script>").toHtml())
                .contains("&lt;i&gt;", "&lt;e&gt;", "&lt;r&gt;", "&lt;w&gt;", "&lt;h&gt;", "&lt;script&gt;")
                .doesNotContain("<i>", "<e>", "<r>", "<w>", "<h>", "<script>");
    }

    @Test
    void aLargeArrayStaysSmallOnScreen() {
        JobStatus.Builder array = status(JobState.RUNNING);
        IntStream.range(0, 5_000)
                .forEach(i -> array.putElement(
                        i, status(i < 10 ? JobState.RUNNING : JobState.PENDING).build()));

        assertThat(array.build()).hasToString("Job 7 running (4990 pending, 10 running)");
        assertThat(array.build().toHtml()).contains("5,000 elements").hasSizeLessThan(150_000);
    }

    @Test
    void aResultCannotContradictItself() {
        assertThatThrownBy(() -> JobResult.of(status(JobState.RUNNING).build()))
                .isInstanceOf(InvalidValueException.class);
        assertThatThrownBy(() -> status(JobState.SUCCEEDED).exitCode(1).build())
                .isInstanceOf(InvalidValueException.class);
    }
}
