package dev.fanfleet.samples;

import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Checks;
import dev.fanfleet.launch.preflight.Preflight;
import dev.fanfleet.launch.preflight.Probe;
import dev.fanfleet.launch.preflight.Profiles;
import dev.fanfleet.launch.preflight.Report;
import dev.fanfleet.launch.preflight.Verdict;
import java.io.PrintStream;
import java.util.List;

/** Checks this machine as if it were a node of a GPU cluster. Needs no root and changes nothing. */
public final class PreflightSample {
    private PreflightSample() {}

    /** Prints the report and the remedy script. A machine that is no GPU node has findings; that is not an error. */
    public static void main(String[] arguments) {
        run(System.out);
    }

    static Report run(PrintStream out) {
        Check noSwap = Check.onEachHost(
                "swap",
                "none",
                Probe.of("awk '$1 == \"SwapTotal:\" { print $2 }' /proc/meminfo"),
                kibibytes -> kibibytes.equals("0")
                        ? Verdict.pass("none")
                        : Verdict.warn(Size.kibibytes(Long.parseLong(kibibytes)).toString())
                                .withAdvice("When no job is running: swapoff -a"));

        Report report = Preflight.builder()
                .addChecks(Profiles.gpuCluster())
                .addChecks(Checks.programs("tar", "python3"), Checks.writableDirectory("/tmp"), noSwap)
                .build()
                .run(List.of(Shell.local()));

        out.println(report);
        if (!report.problems().isEmpty()) {
            out.println("\nThe same as a script, which has not been run:\n");
            out.print(report.remedyScript(report.hosts().get(0)));
        }
        return report;
    }
}
