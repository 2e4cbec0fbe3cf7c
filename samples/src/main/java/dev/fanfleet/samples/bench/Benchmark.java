package dev.fanfleet.samples.bench;

import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import dev.fanfleet.launch.preflight.Preflight;
import dev.fanfleet.launch.preflight.Profiles;
import dev.fanfleet.launch.preflight.Report;
import dev.fanfleet.launch.preflight.Status;
import dev.fanfleet.oci.storage.DatasetVolume;
import dev.fanfleet.oci.storage.Estimate;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One row of the benchmark: a kind of work and a number of nodes. */
public final class Benchmark {
    private static final Pattern NAME = Pattern.compile(
            "(defaults|share|plan|estimate|preflight|held|load-large|load-small|load-empty|tofu|tofu-tuned)-([1-9]\\d{0,4})");
    private static final int WARM_UP_NODES = 500;

    private final String kind;
    private final int nodes;

    private Benchmark(String kind, int nodes) {
        this.kind = kind;
        this.nodes = nodes;
    }

    public static Optional<Benchmark> named(String name) {
        Matcher parts = NAME.matcher(name);
        return parts.matches()
                ? Optional.of(new Benchmark(parts.group(1), Integer.parseInt(parts.group(2))))
                : Optional.empty();
    }

    /** Gets the simulator's code compiled, as a real service's would be. Clients still start cold, in their own process. */
    public static void warmUpSimulator() {
        try (Scene scene = new Scene(WARM_UP_NODES, Latencies.NONE)) {
            Client.share(scene);
        }
    }

    public String name() {
        return kind + "-" + nodes;
    }

    public boolean usesSimulator() {
        return !List.of("estimate", "preflight", "held").contains(kind) && !kind.startsWith("load-");
    }

    /** Runs the row and says what was measured. */
    public String run() throws IOException {
        return switch (kind) {
            case "defaults" -> defaults();
            case "share" -> share();
            case "plan" -> plan();
            case "estimate" -> estimate();
            case "preflight" -> preflight();
            case "held" -> held();
            case "load-large" -> load(nodes, 128 << 20);
            case "load-small" -> load(nodes * 1000, 4096);
            case "load-empty" -> load(nodes * 1000, 0);
            case "tofu" -> tofu(OpenTofu.DEFAULT_PARALLELISM);
            default -> tofu(nodes);
        };
    }

    private String defaults() {
        try (Scene scene = new Scene(nodes, Latencies.STANDARD)) {
            Scene.Result apply = scene.applied(Client.withDefaults("apply", scene));
            scene.simulator.clearRequests();
            Scene.Result release = scene.released(Client.withDefaults("release", scene));
            return "plan and apply " + seconds(apply.time()) + ", " + requests(apply) + "; release "
                    + seconds(release.time()) + ", " + requests(release);
        }
    }

    private String share() {
        try (Scene scene = new Scene(nodes, Latencies.STANDARD)) {
            Client.Shared shared = Client.share(scene);
            return describe(scene.result(shared.end())) + ", at most " + shared.threads()
                    + " threads with the SDK's, in a " + Client.HEAP_MB + " MB heap";
        }
    }

    private String tofu(int parallelism) throws IOException {
        try (Scene scene = new Scene(nodes, Latencies.STANDARD);
                OpenTofu tofu = new OpenTofu(scene)) {
            tofu.init();
            tofu.apply(parallelism);
            return describe(scene.result(scene.lastRequest())) + ", parallelism " + parallelism;
        }
    }

    private String plan() {
        try (Scene scene = new Scene(nodes, Latencies.STANDARD)) {
            List<Duration> times = Client.plan(scene);
            List<Duration> later = times.stream().skip(1).sorted().toList();
            return seconds(times.get(0)) + " in a new JVM, then " + seconds(later.get(later.size() / 2))
                    + " (median of " + later.size() + "), with the "
                    + scene.simulator.requests().size() / times.size() + " requests that it takes to see the nodes";
        }
    }

    private String estimate() {
        DatasetVolume volume = DatasetVolume.builder()
                .name("bench")
                .compartment("ocid1.compartment.oc1..bench")
                .availabilityDomain("Simu:PHX-AD-1")
                .size(Size.gibibytes(1000))
                .build();
        long start = System.nanoTime();
        Estimate estimate = Estimate.of(volume, nodes);
        Duration time = Duration.ofNanos(System.nanoTime() - start);
        return seconds(time) + " to lay out " + estimate.readers().size() + " volumes in " + estimate.rounds()
                + " rounds";
    }

    private String preflight() {
        List<Shell> shells = Stream.generate(Shell::local).limit(nodes).toList();
        long start = System.nanoTime();
        Report report =
                Preflight.builder().addChecks(Profiles.gpuCluster()).build().run(shells);
        Duration time = Duration.ofNanos(System.nanoTime() - start);
        if (report.findings().stream().anyMatch(finding -> finding.status() == Status.COULD_NOT_CHECK)) {
            throw new IllegalStateException("The run does not count, as some checks could not be made:\n" + report);
        }
        return seconds(time) + " for " + report.hosts().size() + " hosts, "
                + report.findings().size() + " findings";
    }

    private String held() {
        GpuWait.Result result = GpuWait.measure(nodes);
        return "GPUs held for " + seconds(result.held()) + " before the first task, of which "
                + seconds(result.served()) + " to attach and mount; here a clone takes " + seconds(GpuWait.CLONE);
    }

    private static String load(int files, int bytesEach) throws IOException {
        List<LoadSpeed.Round> rounds = LoadSpeed.measure(files, bytesEach);
        LoadSpeed.Round median = rounds.get(rounds.size() / 2);
        return String.format(
                Locale.ROOT,
                "%.2f times tar | ssh tar (%.2f to %.2f, %d of each): %s against %s, in a %d MB heap; the whole call takes %s",
                median.ratio(),
                rounds.get(0).ratio(),
                rounds.get(rounds.size() - 1).ratio(),
                rounds.size(),
                seconds(median.load().data()),
                seconds(median.plain()),
                LoadClient.HEAP_MB,
                seconds(median.load().whole()));
    }

    private String describe(Scene.Result result) {
        return seconds(result.time()) + " (floor " + seconds(Latencies.STANDARD.floor(nodes)) + "), "
                + requests(result);
    }

    private static String requests(Scene.Result result) {
        return String.format(Locale.ROOT, "%.2f requests per node", result.requestsPerNode());
    }

    private static String seconds(Duration time) {
        return String.format(Locale.ROOT, "%.2f s", time.toMillis() / 1000.0);
    }
}
