package dev.fanfleet.samples.service;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.json.OciJson;
import dev.fanfleet.launch.Job;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.Launcher;
import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.MultiattachPlan;
import dev.fanfleet.oci.storage.OciStorage;
import dev.fanfleet.oci.storage.Share;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** What the service does. It keeps no state, so a plan that one process showed can be applied by another. */
public final class TrainingService {
    private final OciStorage oci;
    private final Launcher launcher;
    private final MeterRegistry metrics;
    private final ObjectMapper yaml;

    public TrainingService(OciStorage oci, Launcher launcher, MeterRegistry metrics) {
        this.oci = oci;
        this.launcher = launcher;
        this.metrics = metrics;
        this.yaml = new YAMLMapper()
                .registerModule(OciJson.module(oci))
                .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    }

    MultiattachPlan plan(byte[] multiattach) throws IOException {
        return oci.plan(read(multiattach, Multiattach.class));
    }

    /** Applies the plan that a person approved, and no other. */
    Share apply(byte[] multiattach, String approvedFingerprint) throws IOException {
        MultiattachPlan plan = plan(multiattach);
        if (!plan.fingerprint().equals(approvedFingerprint)) {
            throw new NotApprovedException(
                    "This is not the plan that was approved, so nothing was changed. It is now:\n" + plan);
        }
        return oci.applyExactly(plan);
    }

    Map<String, String> release(byte[] multiattach) throws IOException {
        Multiattach share = read(multiattach, Multiattach.class);
        oci.release(share);
        return Map.of("released", share.name());
    }

    JobStatus submit(byte[] launch) throws IOException {
        Job job = launcher.submit(read(launch, Launch.class));
        CompletableFuture<?> unused = job.awaitAsync().whenComplete((result, failure) -> {
            JobState state = result == null ? JobState.UNKNOWN : result.state();
            metrics.counter("fanfleet.jobs.ended", "state", state.name().toLowerCase(Locale.ROOT))
                    .increment();
        });
        return job.status();
    }

    Optional<JobStatus> status(String jobId) {
        return launcher.find(jobId).map(Job::status);
    }

    private <T> T read(byte[] body, Class<T> type) throws IOException {
        return Optional.ofNullable(yaml.readValue(body, type))
                .orElseThrow(() -> new InvalidValueException("The body is empty."));
    }

    static final class NotApprovedException extends FanfleetException {
        private static final long serialVersionUID = 1L;

        NotApprovedException(String message) {
            super(message);
        }
    }
}
