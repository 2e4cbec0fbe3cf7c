package dev.fanfleet.oci.storage.internal.share.execute;

import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.oci.storage.internal.share.observe.ShareObserver;
import dev.fanfleet.oci.storage.internal.share.observe.ShareSnapshot;
import dev.fanfleet.oci.storage.internal.share.step.Step;
import dev.fanfleet.oci.storage.internal.share.step.UnmountPolicy;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import dev.fanfleet.oci.storage.internal.work.WorkerPool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Runs steps side by side, from one thread. Each step gets a {@link Task}. Requests go to a bounded pool, and one listing
 * serves all the tasks that wait, so a thousand nodes need hardly more polling than one.
 */
public final class StepExecutor implements AutoCloseable {
    private final ShareObserver observer;
    private final Journal journal;
    private final ExpectedAttachments expected;
    private final WorkerPool workers;
    private final NodeDisks disks;
    private final NodeWaits waits;

    public StepExecutor(ShareObserver observer, Journal journal) {
        this(observer, journal, NodeWaits.NONE);
    }

    public StepExecutor(ShareObserver observer, Journal journal, NodeWaits waits) {
        this.waits = waits;
        this.observer = observer;
        this.journal = journal;
        this.expected = new ExpectedAttachments(observer, journal);
        this.workers = new WorkerPool(observer.services());
        this.disks = new NodeDisks(observer.services(), observer.addresses());
    }

    /** Returns when all steps have ended. {@code check} runs whenever one has, and may stop the rest by throwing. */
    public void run(List<? extends Step> steps, Runnable check) {
        run(steps, check, open -> false);
    }

    /** As {@link #run}, but gives up detaches that do not begin, once nothing else is left. They become leftovers. */
    public void runUnlessDetachesStall(List<? extends Step> steps, Runnable check) {
        run(steps, check, new StalledDetaches(observer.services().time())::areAllOf);
    }

    private void run(List<? extends Step> steps, Runnable check, Predicate<List<Task>> stalled) {
        StorageServices services = observer.services();
        lookUpNodesToUnmount(steps);
        TaskContext context = new TaskContext(
                observer,
                workers,
                disks,
                waits,
                journal,
                expected,
                new StepProgress(services.events(), steps),
                new PollSchedule(services.time()),
                new HashMap<>(),
                new HashMap<>(),
                new HashSet<>());
        List<Task> open = new ArrayList<>();
        steps.forEach(step -> open.add(task(context, step)));
        try {
            while (!open.isEmpty()) {
                Set<Task.Status> statuses = EnumSet.noneOf(Task.Status.class);
                if (open.removeIf(task -> advance(task, statuses))) {
                    expected.check();
                    check.run();
                    context.polls().reset();
                } else if (stalled.test(open)) {
                    workers.interruptAndStop();
                    StalledDetaches.giveUp(open);
                    open.clear();
                } else {
                    awaitReplyOrPoll(context.polls(), statuses, open.size());
                }
            }
            context.progress().finish();
        } finally {
            workers.stop();
            open.forEach(task -> task.retry.permanentError().ifPresent(task::failLate));
        }
    }

    /**
     * Runs the removals that a diff gives, again and again, until it gives none for a listing that began after {@code
     * settled}. Starts from the latest listing, and returns whether there were any.
     */
    public boolean remove(Function<ShareSnapshot, List<Step>> diff, long settled) {
        expected.clear();
        for (boolean found = false; ; observer.cache().refreshAfter(settled)) {
            List<Step> steps = diff.apply(observer.snapshot());
            if (steps.isEmpty() && observer.cache().refreshedSince(settled)) {
                return found;
            }
            found |= !steps.isEmpty();
            run(steps, () -> {});
        }
    }

    public ExpectedAttachments expected() {
        return expected;
    }

    @Override
    public void close() {
        workers.close();
    }

    private static Task task(TaskContext context, Step step) {
        if (step instanceof Step.AwaitVolume volume) {
            return context.add(volume.id(), new VolumeTask(context, volume.id(), volume.hydrated()));
        } else if (step instanceof Step.CreateClone clone) {
            return context.add(clone.key(), new CloneTask(context, clone));
        } else if (step instanceof Step.Attach attach) {
            return context.add(new AttachTask(context, attach));
        } else if (step instanceof Step.AwaitAttachment attachment) {
            return context.add(new AwaitAttachmentTask(context, attachment.node(), attachment.attachmentId()));
        } else if (step instanceof Step.Mount mount) {
            return new MountTask(context, mount);
        } else if (step instanceof Step.Confirm confirm) {
            return new ConfirmTask(context, confirm);
        } else if (step instanceof Step.Detach detach) {
            return new DetachTask(context, detach);
        } else if (step instanceof Step.ClearMount clear) {
            return new ClearMountTask(context, clear);
        }
        return new DeleteTask(context, (Step.DeleteClone) step);
    }

    /** Returns whether the task has ended, and adds what it waits for to {@code statuses}. */
    private static boolean advance(Task task, Set<Task.Status> statuses) {
        try {
            Task.Status status = task.advance();
            statuses.add(task.retry.needsListing() ? Task.Status.AWAITING_BOTH : status);
            task.ended = status == Task.Status.ENDED;
        } catch (OperationInterruptedException | SecondWriterException e) {
            throw e;
        } catch (RuntimeException e) {
            task.fail(e);
            task.ended = true;
        }
        return task.ended;
    }

    private void awaitReplyOrPoll(PollSchedule polls, Set<Task.Status> statuses, int openSteps) {
        Duration wait = polls.untilNextPoll(observer.services().cloud().timeToSend(openSteps));
        if (wait.toMillis() > 0) {
            workers.await(wait);
            return;
        }
        boolean both = statuses.contains(Task.Status.AWAITING_BOTH);
        polls.poll(() -> {
            if (both || statuses.contains(Task.Status.AWAITING_VOLUMES)) {
                observer.cache().refreshVolumes();
            }
            if (both || statuses.contains(Task.Status.AWAITING_ATTACHMENTS)) {
                observer.cache().refreshAttachments();
            }
        });
    }

    /** All at once, which takes fewer requests than one for each task. */
    private void lookUpNodesToUnmount(List<? extends Step> steps) {
        List<String> ids = new ArrayList<>();
        for (Step step : steps) {
            if (step instanceof Step.Detach detach
                    && detach.attachment().live()
                    && detach.unmount() != UnmountPolicy.SKIP) {
                ids.add(detach.attachment().instanceId());
            }
        }
        observer.instances().find(ids);
    }
}
