package dev.fanfleet.samples;

import dev.fanfleet.core.Listener;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.LocalLauncher;
import dev.fanfleet.launch.run.Run;
import dev.fanfleet.launch.run.Runner;
import dev.fanfleet.testkit.lab.Lab;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** The quickstart's run: its program crashes half way, and the retry goes on from the checkpoints. */
final class RecoveringRun {
    private RecoveringRun() {}

    static void run(LocalLauncher local, Launch launch, PrintStream out) {
        Path folder = Lab.newDirectory("quickstart");
        try {
            Run run = Run.builder()
                    .name("count")
                    .launch(launch.toBuilder()
                            .workingDirectory(folder.resolve("work").toString())
                            .command("bash", "count.sh")
                            .build())
                    .upload(Lab.root().resolve("samples/src/main/bash"))
                    .retries(1)
                    .retryPause(Duration.ofSeconds(1))
                    .download("results", folder.resolve("out"))
                    .build();
            Runner runner =
                    Runner.builder(local).listener(Listener.printing(out)).build();
            out.println(runner.plan(run));
            out.println(runner.run(run).requireSuccess());
            out.print("Downloaded: " + Files.readString(folder.resolve("out/rank-2")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            Lab.delete(folder);
        }
    }
}
