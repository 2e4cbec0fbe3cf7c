package dev.fanfleet.launch.watch;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.future.CallFuture;
import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Job;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import dev.fanfleet.launch.internal.job.JobWithLogs;
import dev.fanfleet.launch.internal.slurm.SlurmJob;
import dev.fanfleet.launch.preflight.internal.job.Allocation;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The use and memory of the devices on a job's first hosts. They are read on a thread of their own. */
final class GpuUse implements AutoCloseable {
    private static final Duration INTERVAL = Duration.ofSeconds(15);
    private static final int MOST_HOSTS = 4;

    private CompletableFuture<String> reading = CompletableFuture.completedFuture("");
    private Deadline nextReading = Timekeeper.SYSTEM.deadline(Duration.ZERO);
    private volatile String html = "";

    /** Steps in a Slurm job see just its devices. Any other job of ours is on this machine. */
    static List<Shell> hostsOf(Job job, JobStatus status) {
        if (job instanceof SlurmJob slurm) {
            return new Allocation(slurm.client().shell(), numberOf(slurm, status)).shells();
        }
        Require.that(job instanceof JobWithLogs, "the job", job, "must be a Slurm job or a local one");
        return List.of(Shell.local());
    }

    /** An array stands for its first running element. A step needs an element's own number, not {@code 42_3}. */
    private static String numberOf(SlurmJob job, JobStatus status) {
        String id = status.elements().values().stream()
                .filter(element -> element.state() == JobState.RUNNING)
                .map(JobStatus::id)
                .findFirst()
                .orElse(job.id());
        return id.contains("_") ? job.client().details(id).replaceFirst("(?s)^JobId=(\\d+) .*", "$1") : id;
    }

    /** Starts a reading if one is due. */
    void refresh(Supplier<List<Shell>> hosts) {
        if (reading.isDone() && nextReading.passed()) {
            nextReading = Timekeeper.SYSTEM.deadline(INTERVAL);
            reading = CallFuture.ofWait("fanfleet-watch-gpus", () -> html = read(hosts));
        }
    }

    String toHtml() {
        return html;
    }

    static String read(Supplier<List<Shell>> hosts) {
        try {
            String rows = hosts.get().stream()
                    .limit(MOST_HOSTS)
                    .flatMap(host -> Inventory.discover(host).cards().stream().map(card -> row(host.name(), card)))
                    .collect(Collectors.joining());
            return rows.isEmpty()
                    ? Html.element("p", "ff-muted", "No GPU was found.")
                    : "<table><tr><th>Host</th><th>Device</th><th colspan=\"2\">Use</th><th colspan=\"2\">Memory</th></tr>"
                            + rows + "</table>";
        } catch (OperationInterruptedException e) {
            throw e;
        } catch (FanfleetException e) {
            return Html.element("p", "ff-muted", "Cannot read the GPUs: " + e.getMessage());
        }
    }

    static String row(String host, Accelerator card) {
        String unknown = "<td></td><td>not known</td>";
        String use = card.utilization().stream()
                .mapToObj(percent -> cells(percent / 100.0, percent + "%"))
                .findAny()
                .orElse(unknown);
        String memory = card.usedMemory()
                .flatMap(used -> card.totalMemory()
                        .map(total -> cells((double) used.toBytes() / (double) total.toBytes(), used + " of " + total)))
                .orElse(unknown);
        return "<tr>" + Html.element("td", "", host)
                + Html.element(
                        "td", "", card.index().isPresent() ? "" + card.index().getAsInt() : card.id()) + use + memory
                + "</tr>";
    }

    private static String cells(double share, String text) {
        return "<td>" + Html.bar(share, "ff-accent") + "</td>" + Html.element("td", "ff-number", text);
    }

    @Override
    public void close() {
        reading.cancel(true);
    }
}
