package dev.fanfleet.oci.storage.internal.share.execute;

import dev.fanfleet.oci.storage.internal.share.step.Step;

/** Removes the mount that a node kept when someone else detached its disk. A failure is only a warning. */
final class ClearMountTask extends Task {
    private final Step.ClearMount step;

    ClearMountTask(TaskContext context, Step.ClearMount step) {
        super(context);
        this.step = step;
    }

    @Override
    Status advance() {
        return retry.runOnce(this::clear, done -> {}) ? Status.ENDED : Status.WAITING;
    }

    private boolean clear() {
        context.disks().runOrWarn(step.node(), commands -> commands.clearDeadMount(step.point()));
        return true;
    }
}
