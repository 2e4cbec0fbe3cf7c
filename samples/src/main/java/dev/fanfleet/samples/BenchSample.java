package dev.fanfleet.samples;

import dev.fanfleet.samples.bench.Benchmark;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Measures sharing, planning and preflight, and OpenTofu as the peer. The method is in docs/performance.md. */
public final class BenchSample {
    private static final List<String> DEFAULT_ROWS = List.of(
            "defaults-1024", "share-64", "share-256", "share-1024", "plan-10000", "estimate-10000", "preflight-64");
    private static final String USAGE = """
            usage: samples/run bench [ROW...]

              defaults-N    Fanfleet mounts one dataset on N simulated nodes and releases it, with default settings
              share-N       it only attaches the dataset, with no cap on requests
              plan-N        Fanfleet plans that for N nodes, asking the simulator about them
              estimate-N    the same layout worked out with no service to ask
              preflight-N   the general preflight profile on N local shells
              held-N        how long a run holds the GPUs of N nodes (1 to 4) of the Slurm lab before its tasks start
              load-large-N  a load of N files of 128 MiB, against tar | ssh tar (root)
              load-small-N  the same for N thousand files of 4 KiB
              load-empty-N  the same for N thousand empty files
              tofu-N        OpenTofu does what share-N does, at its default parallelism
              tofu-tuned-N  the same with a parallelism of N

            With no row: %s
            The held and OpenTofu rows take minutes and need what testkit/lab/install brings; held also needs root.
            """.formatted(String.join(" ", DEFAULT_ROWS));

    private BenchSample() {}

    public static void main(String[] arguments) throws IOException {
        System.exit(run(List.of(arguments), System.out, System.err));
    }

    static int run(List<String> arguments, PrintStream out, PrintStream err) throws IOException {
        if (arguments.contains("--help") || arguments.contains("-h")) {
            out.print(USAGE);
            return 0;
        }
        List<Benchmark> rows = new ArrayList<>();
        for (String name : arguments.isEmpty() ? DEFAULT_ROWS : arguments) {
            Optional<Benchmark> row = Benchmark.named(name);
            if (row.isEmpty()) {
                err.print("There is no row called " + name + "; N must be from 1 to 99999.\n\n" + USAGE);
                return 2;
            }
            rows.add(row.get());
        }
        out.println(
                "The cloud is simulated: a clone is available after 2 s and hydrated after 10 s, an attach takes 3 s.");
        out.println("Java " + Runtime.version() + ", " + Runtime.getRuntime().availableProcessors() + " cores");
        if (rows.stream().anyMatch(Benchmark::usesSimulator)) {
            Benchmark.warmUpSimulator();
        }
        for (Benchmark row : rows) {
            out.printf(Locale.ROOT, "%-16s %s%n", row.name(), row.run());
        }
        return 0;
    }
}
