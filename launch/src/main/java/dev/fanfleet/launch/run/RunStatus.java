package dev.fanfleet.launch.run;

import dev.fanfleet.core.Renderable;
import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.run.internal.card.RunCard;
import dev.fanfleet.launch.run.internal.state.HostExclusions;
import dev.fanfleet.launch.run.internal.state.RunRecord;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A run as its record shows it. With no runner alive, the record does not follow the job. Immutable. */
public final class RunStatus implements Renderable {
    private final String name;
    private final RunRecord record;

    RunStatus(String name, RunRecord record) {
        this.name = name;
        this.record = record;
    }

    /** The run's name. */
    public String name() {
        return name;
    }

    /** {@code PENDING} before and between attempts, {@code RUNNING}, or else {@code SUCCEEDED}, {@code FAILED} or {@code CANCELLED}. */
    public JobState state() {
        JobState live = record.openAttempt().isPresent() ? JobState.RUNNING : JobState.PENDING;
        return record.ending().map(RunRecord.Ending::state).orElse(live);
    }

    /** Why it ended without success. */
    public Optional<String> reason() {
        return record.ending().map(RunRecord.Ending::reason).filter(text -> !text.isEmpty());
    }

    /** The attempts so far, in order. */
    public List<Attempt> attempts() {
        return record.attempts().stream().map(Attempt::new).toList();
    }

    /** The hosts that failed a preflight or were to blame twice, and which later attempts therefore avoid. */
    public List<String> excludedHosts() {
        return HostExclusions.of(record.attempts()).all();
    }

    /** Whether it has ended, its job has stopped and its datasets are released. */
    public boolean released() {
        return record.released();
    }

    @Override
    public String toHtml() {
        return Html.card("Run " + name, RunCard.body(this, Optional.empty()));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RunStatus status && record.equals(status.record);
    }

    @Override
    public int hashCode() {
        return record.hashCode();
    }

    /** The state, a line for each attempt, and the last lines of the failure that ended the run. */
    @Override
    public String toString() {
        return RunStatusFormat.text(this);
    }
}
