package dev.fanfleet.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandTimeoutException;
import org.junit.jupiter.api.Test;

class ScriptedShellTest {
    @Test
    void answersFromTheNewestRuleAndRecordsEveryCommand() {
        ScriptedShell shell = ScriptedShell.named("node1")
                .on("uname", "Linux")
                .on("uname -m", "aarch64")
                .hangOn("df");

        assertThat(shell.run(Command.of("uname")).stdout()).isEqualTo("Linux");
        assertThat(shell.run(Command.of("uname", "-m")).stdout()).isEqualTo("aarch64");
        assertThat(shell.run(Command.of("hl-smi")).exitCode()).isEqualTo(127);
        assertThatThrownBy(() -> shell.run(Command.of("df"))).isInstanceOf(CommandTimeoutException.class);
        assertThat(shell.commands()).extracting(Command::program).containsExactly("uname", "uname", "hl-smi", "df");
    }
}
