package dev.fanfleet.samples;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.fanfleet.core.Command;
import dev.fanfleet.core.Shell;
import dev.fanfleet.testkit.lab.Lab;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("lab")
class NotebookLabTest {
    @Test
    void theTourRunsInARealKernelAndEveryValueDrawsItself(@TempDir Path home) throws IOException {
        Path executed = Lab.root().resolve("samples/target/tour.ipynb");
        Lab.run(
                Shell.local(),
                Command.builder("jupyter")
                        .addArguments("nbconvert", "--to", "notebook", "--execute", "--output", executed.toString())
                        .addArguments(Lab.root().resolve("samples/tour.ipynb").toString())
                        .putEnvironment("PATH", Lab.conda("jupyter").resolve("bin") + ":" + System.getenv("PATH"))
                        .putEnvironment("HOME", home.toString())
                        .putEnvironment("IJAVA_CLASSPATH", System.getProperty("java.class.path"))
                        .timeLimit(Duration.ofMinutes(5))
                        .build());

        JsonNode notebook = new ObjectMapper().readTree(executed.toFile());
        List<String> pictures = notebook.findValues("text/html").stream()
                .map(JsonNode::toString)
                .toList();
        assertThat(pictures)
                .hasSize(11)
                .allSatisfy(html -> assertThat(html).contains("ff-title").doesNotContain("<script"));
        assertThat(pictures)
                .filteredOn(html -> html.contains(">Progress<"))
                .as("of the apply and the release")
                .hasSize(2);
        assertThat(pictures)
                .filteredOn(html -> html.contains("The curve of loss"))
                .singleElement()
                .asString()
                .contains("program failed", "succeeded", "60 values");
        assertThat(notebook.findValues("text/plain").toString()).contains("y = 3.0 x + 1.0");
        assertThat(notebook.findValues("text").toString())
                .contains("Left in the cloud: []")
                .doesNotContain("[attach]");
    }
}
