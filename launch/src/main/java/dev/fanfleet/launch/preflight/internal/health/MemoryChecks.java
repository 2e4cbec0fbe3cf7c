package dev.fanfleet.launch.preflight.internal.health;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Status;
import dev.fanfleet.launch.preflight.Verdict;

/** Errors in the GPUs' memory, and the repairs that they led to. */
public final class MemoryChecks {
    private static final String SINCE_LOAD = "ecc.errors.uncorrected.volatile.total";
    private static final String LIFETIME = "ecc.errors.uncorrected.aggregate.total";
    private static final String PENDING_ROWS = "remapped_rows.pending";
    private static final String FAILED_ROWS = "remapped_rows.failure";
    private static final String PENDING_PAGES = "retired_pages.pending";
    private static final String FAILED_PAGES = "retired_pages.failure";
    private static final Verdict NONE = Verdict.pass("none");

    private MemoryChecks() {}

    public static Check eccErrors() {
        return HostGpus.check(
                "ECC errors",
                "none uncorrected",
                HostGpus.probe(SINCE_LOAD + "," + LIFETIME),
                (host, gpu) -> judgeErrors(gpu));
    }

    private static Verdict judgeErrors(Accelerator gpu) {
        Verdict recent = new GpuField(gpu, SINCE_LOAD)
                .judgeNumber(count -> count == 0
                        ? NONE
                        : Verdict.fail(errors(count) + " since the driver was loaded")
                                .withAdvice(Actions.reset(gpu)));
        long lifetime = new GpuField(gpu, LIFETIME).number().orElse(0L);
        return Verdicts.isProblem(recent) || lifetime == 0
                ? recent
                : Verdict.warn(errors(lifetime) + " in its lifetime").withAdvice(Actions.WATCH);
    }

    private static String errors(long count) {
        return MessageText.count(count, "uncorrected error");
    }

    /** Only drivers from 590 on have the rows among the fields of {@code --query-gpu}. */
    public static Check remappedRows() {
        String rows =
                "nvidia-smi --query-remapped-rows=gpu_bus_id," + PENDING_ROWS + "," + FAILED_ROWS + " --format=csv";
        return HostGpus.check(
                "remapped rows",
                "none pending or failed",
                HostGpus.probe(PENDING_PAGES + ",mig.mode.current", rows),
                (host, gpu) -> gpu.vendor().equals(Vendor.AMD) ? amdRepairs(gpu) : nvidiaRepairs(gpu));
    }

    private static Verdict amdRepairs(Accelerator gpu) {
        Verdict failed = noneOr(new GpuField(gpu, FAILED_PAGES), "a page could not be retired", Actions.REPORT);
        return Verdicts.isProblem(failed)
                ? failed
                : noneOr(new GpuField(gpu, PENDING_PAGES), "a page waits to be retired", Actions.reset(gpu));
    }

    /** GPUs before Ampere retire pages instead of remapping rows. */
    private static Verdict nvidiaRepairs(Accelerator gpu) {
        GpuField pages = new GpuField(gpu, PENDING_PAGES);
        if (!pages.isMissing() && !pages.isUnsupported()) {
            return noneOr(pages, "a page waits to be retired", Actions.reset(gpu));
        }
        Verdict failed = noneOr(new GpuField(gpu, FAILED_ROWS), "a row could not be remapped", Actions.REPORT);
        Verdict pending = noneOr(new GpuField(gpu, PENDING_ROWS), "a row waits to be remapped", Actions.reset(gpu));
        return pending.status().compareTo(failed.status()) > 0 && pending.status() != Status.PASS ? pending : failed;
    }

    private static Verdict noneOr(GpuField field, String fault, String action) {
        return field.judgeNumber(
                count -> count == 0 ? NONE : Verdict.fail(fault).withAdvice(action));
    }
}
