package dev.fanfleet.launch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Shell;
import java.nio.file.Path;

/** Runs a main class in a JVM of its own, with a heap of 256 MB and warnings on its standard error. */
final class SmallHeapJvm {
    private SmallHeapJvm() {}

    static CommandResult run(Class<?> main, String... arguments) {
        CommandResult result = Shell.local()
                .run(Command.builder(Path.of(System.getProperty("java.home"), "bin", "java")
                                .toString())
                        .addArguments("-Xmx256m", "-XX:TieredStopAtLevel=1")
                        .addArguments("-cp", System.getProperty("java.class.path"), main.getName())
                        .addArguments(arguments)
                        .removeEnvironment("JAVA_TOOL_OPTIONS")
                        .timeLimit(JobFixtures.LIMIT)
                        .build());
        assertThat(result.succeeded()).as(result.stderr()).isTrue();
        return result;
    }
}
