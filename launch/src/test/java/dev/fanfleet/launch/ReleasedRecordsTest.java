package dev.fanfleet.launch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.text.Resources;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Handles, records and logs that release 0.1.0 wrote on the lab's Slurm, in the working directory /tmp/released. */
class ReleasedRecordsTest {
    private List<String> handles;
    private List<Job> jobs;

    @BeforeEach
    void open(@TempDir Path directory) throws URISyntaxException {
        Path stored = Path.of(getClass().getResource("0.1.0").toURI());
        Shell.local().run(Command.of("cp", "-R", stored + "/.", directory.toString()));
        handles = Resources.text(getClass(), "0.1.0/handles.txt")
                .replace("/tmp/released", directory.toString())
                .lines()
                .toList();
        jobs = handles.stream()
                .map(Slurm.on(StubPrograms.ofCluster(directory).shell(Map.of()))::job)
                .toList();
    }

    @Test
    void resultsAreThoseThatTheReleaseGives() {
        assertThat(jobs.stream().map(job -> job.await().toString()))
                .containsExactlyElementsOf(
                        Resources.text(getClass(), "0.1.0/results.txt").lines().toList());
    }

    @Test
    void handlesAndLogsOpenWhole() {
        assertThat(jobs).extracting(Job::handle).isEqualTo(handles);
        assertThat(jobs.get(0).output()).isEqualTo("done\n");
        assertThat(jobs.get(0).errorOutput()).isEqualTo("note\n");
        assertThat(jobs.get(2).output()).contains("index 1", "index 3", "index 5");
    }
}
