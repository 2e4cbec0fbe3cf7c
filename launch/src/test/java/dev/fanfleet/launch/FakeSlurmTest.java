package dev.fanfleet.launch;

import static dev.fanfleet.launch.JobFixtures.LIMIT;
import static dev.fanfleet.launch.JobFixtures.sh;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.Shell;
import dev.fanfleet.testkit.FakeSlurm;
import dev.fanfleet.testkit.FakeSlurmJob;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class FakeSlurmTest extends SlurmContract {
    private final FakeSlurm fake = FakeSlurm.start(2);

    @AfterEach
    void close() {
        fake.close();
        assertThat(fake.home()).doesNotExist();
    }

    @Override
    Shell shell() {
        return fake;
    }

    @Override
    Path directory() {
        return fake.home().resolve("work 100%");
    }

    @Override
    void exit(String id, int code, String line) {
        if (code == 0) {
            fake.job(id).print(line).succeed();
        } else {
            fake.job(id).fail(code, line);
        }
    }

    @Test
    void aJobThatTimedOutSaysSoBeforeAndAfterItIsForgotten() {
        fake.onStart(FakeSlurmJob::timeOut);
        Job job = Slurm.on(fake).submit(sh("true").build());

        assertThat(job.await(LIMIT)).hasToString("Job 1 timed out on node1: TimeLimit");
        fake.forgetEndedJobs();
        assertThat(Slurm.on(fake).job(job.handle()).status().cause()).hasValue(FailureCause.TIME_LIMIT);
    }

    @Test
    void aRequeuedJobKeepsItsLogAndItsResultOutlastsTheQueue() {
        List<String> starts = new ArrayList<>();
        fake.onStart(job -> {
            starts.add("start " + starts.size());
            job.print(starts.get(starts.size() - 1));
            if (starts.size() == 1) {
                job.requeue();
            } else {
                job.succeed();
            }
        });
        Job job = Slurm.on(fake).submit(sh("exit 1").workingDirectory("~/run").build());
        fake.forgetEndedJobs();

        assertThat(job.await(LIMIT).succeeded()).isTrue();
        assertThat(job.status().schedulerState()).isEmpty();
        assertThat(fake.home().resolve("run/job-1.out")).hasContent("start 0\nstart 1\n");
        assertThat(fake.calls()).map(call -> call.replaceFirst(" .*", "")).containsExactly("sbatch", "squeue");
    }

    @Test
    void aLostNodeEndsItsJobAndGetsNoOther() {
        Job lost = Slurm.on(fake).submit(sh("true").nodes(2).build());
        Job next = Slurm.on(fake).submit(sh("true").build());
        assertThatThrownBy(fake.job(next.id())::succeed).hasMessageContaining("it is PENDING");

        fake.failNode("node1");

        assertThat(lost.await(LIMIT).cause()).hasValue(FailureCause.NODE_LOST);
        assertThat(lost.status().failedHost()).hasValue("node1");
        assertThat(next.status().hosts()).containsExactly("node2");
        assertThat(fake.run(Command.of("srun", "true")).stderr()).contains("the fake Slurm does not have srun");
    }
}
