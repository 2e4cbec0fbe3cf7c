package dev.fanfleet.oci.storage.internal.copy;

import static java.util.Objects.requireNonNull;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.oci.storage.OciException;
import dev.fanfleet.oci.storage.internal.cloud.Backup;
import dev.fanfleet.oci.storage.internal.cloud.Backups;
import dev.fanfleet.oci.storage.internal.cloud.NewVolume;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.cloud.Volumes;
import dev.fanfleet.oci.storage.internal.load.CopyBackups;
import dev.fanfleet.oci.storage.internal.load.DatasetTags;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * One run of a copy: back up, send the backups to the other region, restore, delete the backups, seal. Each stage skips the
 * parts that an earlier run got past it. The seal comes last, so a sealed copy has left nothing behind.
 */
public final class CopyOperation {
    private final WantedCopy wanted;
    private final CopyRegions regions;
    private final SortedMap<Integer, Volume> restored;
    private final Events events;

    /** @param restored the volumes that an earlier run made, by their numbers */
    public CopyOperation(WantedCopy wanted, CopyRegions regions, SortedMap<Integer, Volume> restored) {
        this.wanted = wanted;
        this.regions = regions;
        this.restored = new TreeMap<>(restored);
        this.events = regions.here().events();
    }

    /** Returns the copy's first volume, sealed. */
    public Volume run() {
        List<Volume> resumed = List.copyOf(restored.values());
        List<Integer> missing = wanted.parts().stream()
                .filter(part -> !restored.containsKey(part))
                .toList();
        Map<Integer, Backup> backups = wanted.description()
                .region()
                .map(region -> send(missing, region))
                .orElseGet(() -> backUp(missing));
        events.started(
                "restore",
                "Restoring " + MessageText.count(wanted.parts().size(), "volume") + " in "
                        + wanted.description().availabilityDomain());
        missing.forEach(part -> restore(part, requireNonNull(backups.get(part))));
        restored.forEach(this::awaitHydrated);
        events.finished("restore", "Restored " + wanted.description().name());
        regions.deleteBackups();
        // An earlier run may have read another copy of the same original, and its backups then have other names.
        resumed.forEach(volume -> CopyBackups.behind(regions.there(), volume).ifPresent(CopyBackups::deleteAll));
        for (int part = restored.size(); part > 1; part--) {
            seal(part);
        }
        return seal(1);
    }

    /** The ids of the volumes and backups that are known to exist. */
    public List<String> made() {
        return Stream.of(
                        restored.values().stream().map(Volume::id),
                        regions.backupsHere().ids().stream(),
                        regions.backupsThere().ids().stream())
                .flatMap(ids -> ids)
                .distinct()
                .toList();
    }

    private Map<Integer, Backup> backUp(List<Integer> parts) {
        CopyBackups ours = regions.backupsHere();
        Map<Integer, Backup> backups = ours.byPart();
        events.started("backup", "Backing up " + MessageText.count(parts.size(), "volume"));
        for (int part : parts) {
            Volume volume = wanted.source().get(part - 1);
            String name = ours.nameFor(part, wanted.description().name());
            backups.computeIfAbsent(
                    part,
                    any -> ours.remember(
                            inTurn(CopyOperation::busy, token -> backupsHere().create(volume, name, token))));
        }
        parts.forEach(part -> ours.await(requireNonNull(backups.get(part))));
        events.finished("backup", "Backed up " + wanted.source().get(0).name());
        return backups;
    }

    private Map<Integer, Backup> send(List<Integer> parts, String region) {
        CopyBackups ours = regions.backupsThere();
        Map<Integer, Backup> sent = ours.byPart();
        List<Integer> unsent =
                parts.stream().filter(part -> !sent.containsKey(part)).toList();
        Map<Integer, Backup> originals = backUp(unsent);
        events.started("transfer", "Copying " + MessageText.count(parts.size(), "backup") + " to " + region);
        // OCI copies ten backups at once, and does not say how it refuses the eleventh.
        Predicate<OciException> full = e -> busy(e) || e.code().equals("LimitExceeded");
        for (int part : unsent) {
            Backup original = requireNonNull(originals.get(part));
            sent.put(
                    part,
                    ours.remember(
                            inTurn(full, token -> backupsHere().copy(original, region, wanted.kmsKeyId(part), token))));
        }
        parts.forEach(part -> ours.await(requireNonNull(sent.get(part))));
        regions.backupsHere().deleteAll();
        events.finished("transfer", "The backups are in " + region);
        return sent;
    }

    private void restore(int part, Backup backup) {
        NewVolume request =
                wanted.restored(wanted.part(part, part == 1 ? "" : volume(1).id()), backup);
        restored.put(part, inTurn(CopyOperation::busy, token -> volumesThere().create(request, token)));
    }

    private void awaitHydrated(int part, Volume volume) {
        Volume done = regions.there()
                .await(
                        "the restore of " + volume.id(),
                        () -> Optional.of(volumesThere().current(volume))
                                .filter(now -> now.filter(Volume::copying).isEmpty()))
                .filter(Volume::available)
                .orElseThrow(() -> new FanfleetException(
                        "The restored volume " + volume.id() + " became FAULTY, or was deleted."));
        if (!Objects.equals(done.kmsKeyId(), wanted.kmsKeyId(part))) {
            throw new FanfleetException("The restored volume " + volume.id() + " has the key "
                    + Objects.toString(done.kmsKeyId(), "of Oracle") + ", and not the key "
                    + Objects.toString(wanted.kmsKeyId(part), "of Oracle") + ".");
        }
    }

    private Volume seal(int part) {
        String id = volume(part).id();
        return volumesThere()
                .updateTags(
                        id,
                        tags -> DatasetTags.sealed(
                                id,
                                wanted.description().name(),
                                wanted.part(part, volume(1).id()),
                                tags));
    }

    /** Repeats a creation under one retry token while something else is in its way, as another backup may be for hours. */
    private <T> T inTurn(Predicate<OciException> passing, Function<String, T> create) {
        StorageServices here = regions.here();
        String token = here.cloud().newToken();
        AtomicBoolean warned = new AtomicBoolean();
        return here.await("OCI to take the copy's next request", () -> {
            try {
                return Optional.of(create.apply(token));
            } catch (OciException e) {
                if (!passing.test(e) || !exists(wanted.source().get(0))) {
                    throw e;
                }
                if (!warned.getAndSet(true)) {
                    events.warning("copy", "Waiting to try again. " + e.getMessage());
                }
                return Optional.empty();
            }
        });
    }

    private static boolean busy(OciException e) {
        return e.status() == 409 && !e.code().equals("InvalidatedRetryToken");
    }

    private boolean exists(Volume source) {
        return regions.here()
                .cloud()
                .volumes()
                .current(source)
                .filter(Volume::live)
                .isPresent();
    }

    private Volume volume(int part) {
        return requireNonNull(restored.get(part));
    }

    private Backups backupsHere() {
        return regions.here().cloud().backups();
    }

    private Volumes volumesThere() {
        return regions.there().cloud().volumes();
    }
}
