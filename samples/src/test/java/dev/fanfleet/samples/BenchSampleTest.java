package dev.fanfleet.samples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BenchSampleTest {
    private final ByteArrayOutputStream printed = new ByteArrayOutputStream();

    @Test
    void aRowRunsAlone() throws IOException {
        assertThat(run("preflight-2")).isZero();
        assertThat(printed())
                .containsPattern("preflight-2 +[\\d.]+ s for 2 hosts")
                .doesNotContain("share-");
    }

    @ParameterizedTest
    @ValueSource(strings = {"share", "share-0", "share-100000", "terraform-8"})
    void anUnknownRowIsRefusedBeforeAnyRuns(String row) throws IOException {
        assertThat(run("preflight-1", row)).isEqualTo(2);
        assertThat(printed()).startsWith("There is no row called " + row).contains("usage:");
    }

    private int run(String... arguments) throws IOException {
        PrintStream stream = new PrintStream(printed, true, StandardCharsets.UTF_8);
        return BenchSample.run(List.of(arguments), stream, stream);
    }

    private String printed() {
        return printed.toString(StandardCharsets.UTF_8);
    }
}
