package dev.fanfleet.samples.project;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Shell;
import dev.fanfleet.testkit.lab.Lab;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("lab")
class ShellCheckLabTest {
    @Test
    void everyScriptOfTheProjectIsClean() {
        String root = Lab.root().toString();
        List<String> scripts = Stream.concat(
                        Lab.run("git", "-C", root, "ls-files", "*.sh").lines(),
                        Lab.run("git", "-C", root, "grep", "-lE", "^#!/.*[/ ](ba)?sh$", "--", ":!*.java", ":!*.md")
                                .lines())
                .distinct()
                .toList();

        CommandResult result = Shell.local()
                .run(Command.builder("shellcheck")
                        .addArguments("--external-sources", "--source-path=SCRIPTDIR")
                        .addArguments(scripts)
                        .workingDirectory(root)
                        .timeLimit(Duration.ofMinutes(3))
                        .build());

        assertThat(scripts).contains("samples/run", "testkit/lab/slurm-lab");
        assertThat(result.succeeded()).as(result.stdout() + result.stderr()).isTrue();
    }
}
