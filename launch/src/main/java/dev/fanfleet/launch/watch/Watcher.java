package dev.fanfleet.launch.watch;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.HostUnreachableException;
import dev.fanfleet.core.Notebook;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.core.internal.time.Interrupts;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.launch.Job;
import dev.fanfleet.launch.JobResult;
import dev.fanfleet.launch.internal.job.JobCard;
import dev.fanfleet.launch.internal.slurm.SlurmClient;
import dev.fanfleet.launch.run.Run;
import dev.fanfleet.launch.run.RunResult;
import dev.fanfleet.launch.run.RunStatus;
import dev.fanfleet.launch.run.Runner;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Shows a job or a run in one display of a notebook until it ends: its state, hosts and time, the end of its output, and a
 * curve for each number that it prints as {@code loss=0.31}. An interrupt, such as the Stop button's, ends the watching with
 * an {@link OperationInterruptedException}, and leaves the job running.
 *
 * <p>Immutable.
 */
public final class Watcher {
    private static final Duration FRAME = Duration.ofMillis(500);

    private final Notebook notebook;
    private final boolean gpus;

    private Watcher(Notebook notebook, boolean gpus) {
        this.notebook = notebook;
        this.gpus = gpus;
    }

    /** A watcher that draws in this notebook. */
    public static Watcher in(Notebook notebook) {
        return new Watcher(Objects.requireNonNull(notebook, "notebook"), false);
    }

    /** Also shows the use and memory of the devices on a job's first four hosts, every 15 seconds. On Slurm that takes job steps. */
    public Watcher withGpus() {
        return new Watcher(notebook, true);
    }

    /** Watches a job, and gives its result. */
    public JobResult watch(Job job) {
        try (JobView view = new JobView(gpus)) {
            view.follow(job);
            return JobResult.of(show(
                    view::status,
                    status -> status.state().ended(),
                    status -> Html.card(JobCard.title(job.id(), status), JobCard.body(status) + view.toHtml())));
        }
    }

    /** Starts the run or carries it on, and watches it. After an interrupt, its runner goes on in the background. */
    public RunResult run(Runner runner, Run run) {
        try (RunView view = new RunView(runner, run, new JobView(gpus))) {
            CompletableFuture<RunResult> result = runner.runAsync(run);
            show(() -> view.look(result), RunView.Look::ended, view::toHtml);
            return result.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /**
     * Watches a run that a runner is at work on, in whatever process, and gives its last status.
     *
     * @throws FanfleetException if the run was never started, or if it has no runner and its job has ended
     */
    public RunStatus watch(Runner runner, Run run) {
        try (RunView view = new RunView(runner, run, new JobView(gpus))) {
            RunView.Look last = show(view::look, RunView.Look::ended, view::toHtml);
            if (last.abandoned()) {
                throw new FanfleetException(view.noRunner());
            }
            return last.status().orElseThrow();
        }
    }

    /** A cluster that does not answer is shown, and asked again after a longer pause. */
    private <T> T show(Supplier<T> look, Predicate<T> isLast, Function<T, String> draw) {
        Consumer<String> display = notebook.newDisplay();
        T seen = look.get();
        String shown = "";
        String problem = "";
        try {
            while (true) {
                String html = draw.apply(seen) + problem;
                if (!html.equals(shown)) {
                    display.accept(html);
                    shown = html;
                }
                if (isLast.test(seen)) {
                    return seen;
                }
                Timekeeper.SYSTEM.sleep(problem.isEmpty() ? FRAME : JobView.LONGEST_PAUSE);
                try {
                    seen = look.get();
                    problem = "";
                } catch (HostUnreachableException | OutcomeUnknownException | SlurmClient.TransientException e) {
                    problem = Html.card(
                            "This may be out of date",
                            Html.element("p", "ff-note ff-warn", String.valueOf(e.getMessage())));
                }
            }
        } catch (OperationInterruptedException e) {
            String last = shown + Html.element("p", "", "No longer watching. The job was not stopped.");
            Interrupts.deferDuring(() -> display.accept(last));
            throw e;
        }
    }
}
