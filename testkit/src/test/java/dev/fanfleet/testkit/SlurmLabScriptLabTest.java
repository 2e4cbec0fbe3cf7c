package dev.fanfleet.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Shell;
import dev.fanfleet.testkit.lab.Lab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("lab")
class SlurmLabScriptLabTest {
    @Test
    void aStartThatFailsLeavesNoHostRunning() throws IOException {
        String script = Lab.script("slurm-lab").toString();
        Path directory = Lab.newDirectory("slurm");
        try {
            CommandResult up = Shell.local()
                    .run(Command.builder(script)
                            .addArguments("up", directory.toString(), "2")
                            .putEnvironment("SLURM_LAB_CONF", "DownNodes=node2 State=DRAIN Reason=test")
                            .build());

            assertThat(up.stderr()).contains("a node is drained");
            for (String host : List.of("head", "node1", "node2")) {
                String pid = Files.readString(directory.resolve("state/" + host + "/pid"))
                        .strip();
                assertThat(Shell.local()
                                .run(Command.of("ps", "-o", "stat=", "-p", pid))
                                .stdout()
                                .strip())
                        .as("the state of %s", host)
                        .matches("|Z.*");
            }
        } finally {
            Lab.run(script, "down", directory.toString());
            Lab.delete(directory);
        }
    }
}
