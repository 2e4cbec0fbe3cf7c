package dev.fanfleet.launch.testing;

import dev.fanfleet.launch.Job;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.Launcher;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/** A launcher that runs nothing. Its jobs are pending until a test starts or ends them. Thread-safe. */
public final class FakeLauncher implements Launcher {
    private final List<FakeJob> submitted = new ArrayList<>();
    private volatile Consumer<FakeJob> onSubmit = job -> {};

    private FakeLauncher() {}

    /** A launcher without jobs. */
    public static FakeLauncher create() {
        return new FakeLauncher();
    }

    /** Sets what happens to each job before {@link #submit} returns it, such as {@code FakeJob::succeed}. */
    public FakeLauncher onSubmit(Consumer<FakeJob> callback) {
        this.onSubmit = Objects.requireNonNull(callback, "callback");
        return this;
    }

    /** Accepts any launch, and makes one job of an array too. The ids count from 1. */
    @Override
    public FakeJob submit(Launch launch) {
        FakeJob job = add(launch);
        onSubmit.accept(job);
        return job;
    }

    private synchronized FakeJob add(Launch launch) {
        FakeJob job = new FakeJob(Integer.toString(submitted.size() + 1), launch);
        submitted.add(job);
        return job;
    }

    /** All the jobs so far, oldest first. */
    public synchronized List<FakeJob> submitted() {
        return List.copyOf(submitted);
    }

    @Override
    public List<Job> jobs() {
        return submitted().stream()
                .filter(job -> !job.status().state().ended())
                .map(Job.class::cast)
                .toList();
    }

    /** The job with this id, whether or not it has ended. */
    @Override
    public Optional<Job> find(String id) {
        return submitted().stream()
                .filter(job -> job.id().equals(id))
                .map(Job.class::cast)
                .findFirst();
    }

    @Override
    public String toString() {
        return "Fake launcher";
    }
}
