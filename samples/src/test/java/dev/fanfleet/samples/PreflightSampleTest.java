package dev.fanfleet.samples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.launch.preflight.Finding;
import dev.fanfleet.launch.preflight.Report;
import dev.fanfleet.launch.preflight.Status;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import org.junit.jupiter.api.Test;

class PreflightSampleTest {
    @Test
    void checksThisMachineAndPrintsEveryCheck() {
        ByteArrayOutputStream printed = new ByteArrayOutputStream();

        Report report = PreflightSample.run(new PrintStream(printed, true, StandardCharsets.UTF_8));

        assertThat(report.findings())
                .filteredOn(finding -> Set.of("reachable", "open files", "/tmp writable", "swap")
                        .contains(finding.check()))
                .hasSize(4)
                .noneMatch(finding -> finding.status() == Status.COULD_NOT_CHECK);
        assertThat(printed.toString(StandardCharsets.UTF_8))
                .contains("16 checks on 1 host")
                .contains(report.findings().stream().map(Finding::check).toList());
    }
}
