package dev.fanfleet.launch;

import dev.fanfleet.core.Shell;
import dev.fanfleet.testkit.lab.Lab;
import dev.fanfleet.testkit.lab.SlurmLab;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;

@Tag("lab")
class SlurmContractLabTest extends SlurmContract {
    private static SlurmLab lab;
    private static Path directory;

    @BeforeAll
    static void start() {
        lab = SlurmLab.start(2);
        directory = Lab.newDirectory("contract");
    }

    @AfterAll
    static void stop() {
        lab.close();
        Lab.delete(directory);
    }

    @Override
    Shell shell() {
        return lab.shell();
    }

    @Override
    Path directory() {
        return directory;
    }

    @Override
    void exit(String id, int code, String line) {
        Lab.run(
                "sh",
                "-c",
                "echo \"$1\" >\"$0.new\" && mv \"$0.new\" \"$0\"",
                directory + "/" + id + ".order",
                code + " " + line);
    }
}
