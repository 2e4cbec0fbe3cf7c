package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.internal.share.diff.Obstacles;
import dev.fanfleet.oci.storage.internal.share.diff.PrepareDiff;
import dev.fanfleet.oci.storage.internal.share.diff.ShareChanges;
import dev.fanfleet.oci.storage.internal.share.execute.Journal;
import dev.fanfleet.oci.storage.internal.share.execute.StepExecutor;
import dev.fanfleet.oci.storage.internal.share.label.ShareId;
import dev.fanfleet.oci.storage.internal.share.observe.NodeSource;
import dev.fanfleet.oci.storage.internal.share.observe.ShareObserver;
import dev.fanfleet.oci.storage.internal.share.observe.WantedShare;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Makes a supply's clones. A failure undoes nothing: the next call carries on, and a release or the expiry cleans up. */
public final class PrepareOperation {
    private static final int MOST_ROUNDS = 20;

    private PrepareOperation() {}

    public static void run(
            StorageServices services, Multiattach description, NodeSource granted, SupplyExpiry expiry, int nodes) {
        services.time().sleep(services.settleTime()); // so that listings show the clones of a process that died
        ShareObserver observer = new ShareObserver(services, ShareId.of(description));
        WantedShare wanted = observer.lookUp(description, granted);
        expiry.renew(services, observer.snapshot().clones()).forEach(observer.cache()::put);
        Journal journal = new Journal(id -> true);
        if (!PrepareDiff.forNodes(nodes, wanted, observer.snapshot(), journal.history())
                .layout()
                .newClones()
                .isEmpty()) {
            List<String> warnings = new ArrayList<>();
            wanted = wanted.with(SharePreview.capacity(observer, wanted, warnings));
            warnings.forEach(warning -> services.events().warning("prepare", warning));
        }
        converge(observer, wanted, journal, nodes);
        journal.leftovers()
                .forEach((id, reason) ->
                        services.events().warning("prepare", id + " is not needed, but stays: " + reason));
        expiry.renew(services, observer.snapshot().clones());
        services.events().finished("prepare", description.name() + " is ready for " + MessageText.count(nodes, "node"));
    }

    private static void converge(ShareObserver observer, WantedShare wanted, Journal journal, int nodes) {
        try (StepExecutor executor = new StepExecutor(observer, journal)) {
            for (int round = 0; round < MOST_ROUNDS; round++) {
                ShareChanges changes = PrepareDiff.forNodes(nodes, wanted, observer.snapshot(), journal.history());
                new Obstacles(wanted, observer.snapshot()).requireNone(Map.of(), changes, List.of());
                if (!changes.changesCloud()) {
                    return;
                }
                executor.run(changes.additions(), () -> {});
                executor.run(changes.deletions(), () -> {});
            }
        }
        throw new FanfleetException("The share kept changing. Is a second writer applying or releasing it?");
    }
}
