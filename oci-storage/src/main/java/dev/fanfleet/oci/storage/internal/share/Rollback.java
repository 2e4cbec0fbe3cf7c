package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.core.internal.time.Interrupts;
import dev.fanfleet.oci.storage.ApplyFailedException;
import dev.fanfleet.oci.storage.internal.share.diff.History;
import dev.fanfleet.oci.storage.internal.share.diff.RemovalDiff;
import dev.fanfleet.oci.storage.internal.share.execute.Journal;
import dev.fanfleet.oci.storage.internal.share.execute.StepExecutor;
import dev.fanfleet.oci.storage.internal.share.observe.ShareObserver;
import dev.fanfleet.oci.storage.internal.share.observe.WantedShare;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Removes what a failed call to apply has made, and words the error. */
record Rollback(ShareObserver observer, WantedShare wanted, Journal journal, StepExecutor executor) {
    private static final String REMEDY =
            " Apply the same description again to finish, or release it to remove everything.";

    /** Returns the error to throw. */
    RuntimeException after(RuntimeException failure) {
        boolean interrupted = Thread.currentThread().isInterrupted();
        Set<RuntimeException> causes = new LinkedHashSet<>(List.of(failure));
        causes.addAll(journal.lateErrors());
        causes.addAll(journal.nodeErrors());
        String title = wanted.errorTitle();
        try {
            Interrupts.deferDuring(() -> remove(interrupted ? "Interrupted" : "Failed"));
        } catch (OperationInterruptedException e) {
            return new OperationInterruptedException(title + ": interrupted while undoing." + remedy(), failure);
        } catch (RuntimeException e) {
            String message = title + ": " + failure.getMessage()
                    + "\nWhat this call made may still exist, as undoing it failed: " + e.getMessage() + remedy();
            OutcomeUnknownException unknown = new OutcomeUnknownException(message, failure);
            causes.stream().skip(1).forEach(unknown::addSuppressed);
            unknown.addSuppressed(e);
            return unknown;
        }
        Map<String, String> leftovers = journal.leftovers();
        FanfleetException failed =
                new ApplyFailedException(title, List.copyOf(causes), journal.failedNodes(), leftovers);
        String left = leftovers.isEmpty() ? "What this call made was undone." : "Left behind: " + leftovers + REMEDY;
        return interrupted ? new OperationInterruptedException(title + ": interrupted. " + left, failed) : failed;
    }

    private void remove(String why) {
        if (!journal.history().requested().isEmpty()) {
            observer.services().events().warning("apply", why + "; undoing what this call made");
            long settled = observer.services().settledFromNow();
            observer.cache().refresh();
            executor.remove(snapshot -> RemovalDiff.rollback(wanted, snapshot, journal.history()), settled);
        }
    }

    private String remedy() {
        History history = journal.history();
        List<String> ids =
                observer.snapshot().only(history::made, history::made).ids();
        return REMEDY + (ids.isEmpty() ? "" : " These may remain: " + ids);
    }
}
