package dev.fanfleet.launch.run.internal.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import dev.fanfleet.launch.Container;
import dev.fanfleet.launch.FailureCause;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.SlurmOptions;
import dev.fanfleet.launch.run.Attempt;
import dev.fanfleet.launch.run.Run;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The record and the lease as real files. */
class ShellRunStoreTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);

    /** Version 1, for a run of {@link #RUN}. Later releases must read it, and give that run the same description. */
    private static final String STORED = """
            attempt.1.blamed=gpu-2
            attempt.1.cause=NODE_LOST
            attempt.1.hosts=gpu-[1-2]
            attempt.1.job.handle=a handle
            attempt.1.job.id=7
            attempt.1.job.log=/home/me/train/train-7.out
            attempt.1.lastLines=\\  Größe \\= \\\\ \\#1\\n\\n
            attempt.1.outcome=PROGRAM_FAILED
            attempt.1.reason=task 1 exited with code 1
            attempt.1.restart=0
            attempts=1
            description.clusterRetries=10a2d156b362e5ed
            description.launch.command=477737b18852a92c
            description.launch.container.image=72b14e02aa6ff952
            description.launch.container.kind=abb3e4e0470b7541
            description.launch.devices.count=546201ca810396be
            description.launch.devices.minMemory=b18bc2ed6035d5d6
            description.launch.devices.vendor=553e1cac4f2c08b9
            description.launch.environment=bc353708e7118720
            description.launch.name=6d6af03ab5a25ac9
            description.launch.nodes=673aeeb08cfbb00b
            description.launch.pinDevices=03efd5e077d6d076
            description.launch.slurm.partition=42b0bd434a90f2f3
            description.launch.slurm.requeueLimit=a6685f3b62d57bfc
            description.launch.tasksPerNode=d6b5915c46057bcb
            description.launch.usesTorchrun=03efd5e077d6d076
            description.launch.workingDirectory=bdead72bfe32f7a3
            description.retries=85f2ef987b76f4c3
            description.retryPause=e5955f5f35db27a8
            end.reason=1 failure
            end.released=true
            end.state=FAILED
            fanfleet-run=1
            id=0123456789abcdef01234567
            job.handle=a handle
            job.id=7
            job.log=/home/me/train/train-7.out
            job.use=NONE
            submissions=1
            upload=nothing
            """;

    private static final Run RUN = Run.builder()
            .name("train")
            .launch(Launch.builder()
                    .nodes(2)
                    .workingDirectory("/home/me/train")
                    .devices(DeviceSelector.nvidia()
                            .count(8)
                            .minMemory(Size.gibibytes(40))
                            .build())
                    .container(Container.apptainer("torch.sif").build())
                    .putEnvironment("TOKEN", "secret")
                    .slurm(SlurmOptions.builder().partition("gpu").build())
                    .torchrun("train.py")
                    .build())
            .retries(3)
            .build();

    @TempDir
    Path directory;

    private ShellRunStore store() {
        return new ShellRunStore(Shell.local(), directory.toString(), "train");
    }

    private static RunRecord record() {
        JobRecord job = new JobRecord("7", "a handle", "/home/me/train/train-7.out");
        AttemptEnd end = new AttemptEnd(
                Attempt.Outcome.PROGRAM_FAILED,
                "task 1 exited with code 1",
                Optional.of(FailureCause.NODE_LOST),
                List.of("gpu-2"),
                List.of("  Größe = \\ #1", ""));
        return new RunRecord(
                "0123456789abcdef01234567",
                RunDescription.of(RUN),
                Optional.of("nothing"),
                1,
                Optional.of(job),
                RunRecord.JobUse.NONE,
                List.of(new AttemptRecord(1, job, 0, List.of("gpu-1", "gpu-2"), end)),
                Optional.of(new RunRecord.Ending(JobState.FAILED, "1 failure", true)));
    }

    @Test
    void versionOneIsReadAndWritten() {
        assertThat(RecordFormat.write(record())).isEqualTo(STORED).doesNotContain("secret");
        assertThat(RecordFormat.read(STORED, "here")).isEqualTo(record());
    }

    @Test
    void aNewerOrDamagedRecordIsRefused() {
        assertThatThrownBy(() -> RecordFormat.read(STORED.replace("fanfleet-run=1", "fanfleet-run=2"), "here"))
                .hasMessageContaining("newer Fanfleet");
        assertThatThrownBy(() -> RecordFormat.read(STORED.replace("submissions=1", ""), "here"))
                .hasMessageContainingAll("damaged", "submissions");
    }

    @Test
    void onlyTheHolderOfTheLeaseWrites() {
        assertThat(store().acquire("first one", MINUTE).holder()).isEqualTo("first one");
        assertThat(store().acquire("second", MINUTE).holder()).isEqualTo("first one");

        store().write("second", MINUTE, record());
        assertThat(store().read()).isEmpty();

        store().write("first one", Duration.ZERO, record());
        assertThat(store().acquire("second", MINUTE).holder()).isEqualTo("second");
        assertThat(store().write("first one", MINUTE, record().withNextSubmission())
                        .holder())
                .isEqualTo("second");
        assertThat(store().read()).contains(record());
    }

    @Test
    void ofManyRunnersAtOnceOneGetsTheLease() {
        List<CompletableFuture<Boolean>> tries = Stream.of("a", "b", "c", "d", "e", "f")
                .map(runner -> CompletableFuture.supplyAsync(
                        () -> store().acquire(runner, MINUTE).holder().equals(runner),
                        task -> new Thread(task).start()))
                .toList();

        assertThat(tries).filteredOn(CompletableFuture::join).hasSize(1);
    }

    @Test
    void aRecordThatArrivesInPartDoesNotReplaceTheLast() {
        Shell broken = command ->
                Shell.local().run(command.toBuilder().input("fanfleet-run=1\n").build());
        store().acquire("runner", MINUTE);
        store().write("runner", MINUTE, record());

        assertThatThrownBy(() ->
                        new ShellRunStore(broken, directory.toString(), "train").write("runner", MINUTE, record()))
                .hasMessageContaining("incomplete");
        assertThat(store().read()).contains(record());
    }

    @Test
    void aRenewalTellsOfARequestToCancel() {
        store().acquire("runner", MINUTE);

        store().requestCancel(record().id());

        assertThat(store().renew("runner", MINUTE).cancelled()).isEqualTo(record().id());
    }
}
