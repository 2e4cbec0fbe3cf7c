package dev.fanfleet.launch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.testkit.lab.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The same life cycle on Slurm 24.11. */
@Tag("new-slurm")
class NewSlurmLifeCycleLabTest extends SlurmLifeCycleLabTest {
    @Test
    void theNodesRunTheNewVersion() {
        assertThat(Lab.run(lab.shell(), "sinfo", "--noheader", "--format=%v")).startsWith("24.11.");
    }
}
