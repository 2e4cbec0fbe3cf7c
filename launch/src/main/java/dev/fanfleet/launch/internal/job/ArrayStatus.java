package dev.fanfleet.launch.internal.job;

import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Sums up the elements of an array. */
public final class ArrayStatus {
    /** An array has the first of these states that one of its elements has. */
    private static final List<JobState> PRECEDENCE = List.of(
            JobState.RUNNING,
            JobState.PENDING,
            JobState.FAILED,
            JobState.TIMED_OUT,
            JobState.CANCELLED,
            JobState.UNKNOWN,
            JobState.SUCCEEDED);

    private ArrayStatus() {}

    /** An array takes its state and the account of a failure from the first element with the most important state. */
    public static JobStatus of(String id, List<Integer> indices, List<JobStatus> elements) {
        JobStatus deciding = Collections.min(elements, Comparator.comparingInt(it -> PRECEDENCE.indexOf(it.state())));
        JobStatus.Builder array = JobStatus.builder(id, deciding.state()).lastLines(deciding.lastLines());
        array.addHosts(
                elements.stream().flatMap(it -> it.hosts().stream()).distinct().toList());
        deciding.name().ifPresent(array::name);
        deciding.exitCode().ifPresent(array::exitCode);
        deciding.reason().ifPresent(reason -> array.reason(deciding.id() + ": " + reason));
        deciding.cause().ifPresent(array::cause);
        deciding.failedHost().ifPresent(array::failedHost);
        times(elements, JobStatus::submitTime).min(Instant::compareTo).ifPresent(array::submitTime);
        times(elements, JobStatus::startTime).min(Instant::compareTo).ifPresent(array::startTime);
        if (deciding.state().ended()) {
            times(elements, JobStatus::endTime).max(Instant::compareTo).ifPresent(array::endTime);
        }
        for (int i = 0; i < indices.size(); i++) {
            array.putElement(indices.get(i), elements.get(i));
        }
        return array.build();
    }

    private static Stream<Instant> times(List<JobStatus> elements, Function<JobStatus, Optional<Instant>> time) {
        return elements.stream().map(time).flatMap(Optional::stream);
    }
}
