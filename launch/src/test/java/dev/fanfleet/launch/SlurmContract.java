package dev.fanfleet.launch;

import static dev.fanfleet.launch.JobFixtures.LIMIT;
import static dev.fanfleet.launch.JobFixtures.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.Event;
import dev.fanfleet.core.Mount;
import dev.fanfleet.core.Shell;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a user of {@link Slurm} sees, on the test kit's fake and on a real cluster alike. Each has two nodes. */
abstract class SlurmContract {
    /** On a real cluster a job's first task waits for a file that says what to print, and how to exit. */
    private static final String OBEY = """
            order=${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}.order
            ((RANK == 0)) || exit 0
            until [[ -e $order ]]; do sleep 0.1; done
            read -r code line <"$order"; echo "$line"; exit "$code"
            """;

    private final List<Event> events = new CopyOnWriteArrayList<>();

    abstract Shell shell();

    abstract Path directory();

    /** Has a running job print a line and exit. */
    abstract void exit(String id, int code, String line);

    private Slurm slurm() {
        return Slurm.builder(shell())
                .pollInterval(Duration.ofMillis(200))
                .listener(events::add)
                .build();
    }

    private Launch.Builder launch() {
        return JobFixtures.sh(OBEY).workingDirectory(directory().toString());
    }

    private Job submit(SlurmOptions.Builder options) {
        return slurm().submit(launch().slurm(options.build()).build());
    }

    private static Job running(Job job) {
        until(job + " to run", () -> job.status().state() == JobState.RUNNING);
        return job;
    }

    private JobStatus end(Job job, int code, String line) {
        exit(running(job).id(), code, line);
        return job.await(LIMIT).status();
    }

    @Test
    void aSuccessHasItsOutputHostsTimesAndEvents() {
        Job job = slurm().submit(launch().name("a \"b\" 100%|c").nodes(2).build());
        CompletableFuture<JobResult> future = running(job).awaitAsync();

        JobStatus status = end(job, 0, "loss 0.25");

        assertThat(status.state()).isEqualTo(JobState.SUCCEEDED);
        assertThat(future).succeedsWithin(LIMIT).isEqualTo(job.await());
        assertThat(status.name()).hasValue("a \"b\" 100%|c");
        assertThat(status.hosts()).containsExactly("node1", "node2");
        assertThat(Stream.of(status.submitTime(), status.startTime(), status.endTime())
                        .map(Optional::orElseThrow))
                .isSorted();
        assertThat(job.output()).isEqualTo("loss 0.25\n");
        until("the last event", () -> events.size() == 3);
        assertThat(events)
                .map(event ->
                        event.kind() + " " + event.step() + " " + event.job().orElseThrow())
                .containsExactly("STARTED queue " + job.id(), "STARTED job " + job.id(), "FINISHED job " + job.id());
    }

    @Test
    void aFailureSaysWhyAndCancelsTheJobThatNeededASuccess() {
        Job job = submit(SlurmOptions.builder().excludedNodes("node1"));
        Job dependent = submit(SlurmOptions.builder().afterSuccessOf(job));
        assertThat(dependent.status().state()).isEqualTo(JobState.PENDING);

        JobStatus status = end(job, 7, "MemoryError");

        assertThat(status)
                .hasToString("Job " + job.id() + " failed on node2, exit code 7: task 0 on node2 exited with code 7");
        assertThat(status.cause()).hasValue(FailureCause.HOST_OUT_OF_MEMORY);
        assertThat(status.failedHost()).hasValue("node2");
        assertThat(status.lastLines()).containsExactly("MemoryError");
        assertThat(dependent.await(LIMIT).state()).isEqualTo(JobState.CANCELLED);
    }

    @Test
    void jobsAreListedAndFoundByAnotherLauncherAndCanBeCancelled() {
        Job exclusive = running(slurm().submit(launch().nodes(2)
                .slurm(SlurmOptions.builder().exclusive(true).build())
                .build()));
        Job array = submit(SlurmOptions.builder().array("1,3"));

        assertThat(array.status().state()).isEqualTo(JobState.PENDING);
        assertThat(slurm().jobs()).map(Job::handle).containsExactly(exclusive.handle(), array.handle());
        assertThat(slurm().find(array.id() + "_3").map(Job::handle))
                .hasValue(array.elements().get(3).handle());
        assertThat(slurm().find(array.id() + "_2")).isEmpty();
        assertThat(slurm().find("999999")).isEmpty();

        slurm().find(array.id()).orElseThrow().cancel();
        exclusive.cancel();

        assertThat(array.await(LIMIT).state()).isEqualTo(JobState.CANCELLED);
        assertThat(array.status().startTime()).isEmpty();
        assertThat(exclusive.await(LIMIT).state()).isEqualTo(JobState.CANCELLED);
        assertThat(slurm().jobs()).isEmpty();
        assertThat(slurm().find(" " + exclusive.id() + "\n").map(Job::handle)).hasValue(exclusive.handle());
    }

    @Test
    void theElementsOfAnArrayTakeTurnsAndEndApart() {
        Job array = submit(SlurmOptions.builder().array("0-1%1"));
        Job first = running(array.elements().get(0));
        Job second = array.elements().get(1);
        assertThat(second.status().state()).isEqualTo(JobState.PENDING);

        assertThat(end(first, 0, "first").state()).isEqualTo(JobState.SUCCEEDED);
        assertThat(end(second, 2, "second").exitCode()).hasValue(2);
        assertThat(array.await(LIMIT).state()).isEqualTo(JobState.FAILED);
        assertThat(array.output()).startsWith("first\nsecond\n");
    }

    @Test
    void aHeldJobWaitsAndThenRunsOnTheHostOfItsMount() {
        Job job = slurm().submit(launch().addMounts(Mount.builder()
                        .dataset("d")
                        .path("/usr")
                        .addHosts("node2")
                        .build())
                .confineToMounts(true)
                .slurm(SlurmOptions.builder().addSbatchOptions("--hold").build())
                .build());
        assertThat(job.status().reason()).hasValue("JobHeldUser");

        shell().run(Command.of("scontrol", "release", job.id()));

        assertThat(end(job, 0, "done").hosts()).containsExactly("node2");
    }

    @Test
    void aJobThatCouldNeverRunIsRefused() {
        Launch unknownNode =
                launch().slurm(SlurmOptions.builder().nodeList("node9").build()).build();

        assertThat(slurm().validate(launch().nodes(2).build())).isNotBlank();
        assertThatThrownBy(() -> slurm().validate(launch().nodes(3).build())).hasMessageContaining("Slurm refused");
        assertThatThrownBy(() -> slurm().submit(unknownNode)).hasMessageContaining("Invalid node name");
    }
}
