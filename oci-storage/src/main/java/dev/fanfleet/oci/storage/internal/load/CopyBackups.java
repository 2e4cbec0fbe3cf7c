package dev.fanfleet.oci.storage.internal.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.oci.storage.DatasetCopy;
import dev.fanfleet.oci.storage.internal.cloud.Backup;
import dev.fanfleet.oci.storage.internal.cloud.Backups;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The backups of one copy in one region. They are known by their names, since a backup inherits its volume's tags and may have
 * room for no more. A stored format: see {@code docs/copy.md}.
 */
public final class CopyBackups {
    private static final Pattern NAME =
            Pattern.compile("fanfleet-copy:1:(?<key>[0-9a-f-]{36}):(?<part>[1-9][0-9]?):(?<copy>.*)");

    private final StorageServices services;
    private final String compartmentId;
    private final String key;

    /** What this call made or saw, by id, since listings may lag. */
    private final Map<String, Backup> known = new LinkedHashMap<>();

    private CopyBackups(StorageServices services, String compartmentId, String key) {
        this.services = services;
        this.compartmentId = compartmentId;
        this.key = key;
    }

    /** A backup is in the compartment of its volume, also in another region. */
    public static CopyBackups of(StorageServices services, DatasetCopy copy) {
        String identity = String.join(
                "\n",
                copy.source().id(),
                copy.compartment(),
                copy.availabilityDomain().toUpperCase(Locale.ROOT),
                copy.name());
        return new CopyBackups(
                services,
                copy.source().compartmentId(),
                UUID.nameUUIDFromBytes(identity.getBytes(UTF_8)).toString());
    }

    /** Those of the copy that this volume was restored for, unless they are gone. */
    public static Optional<CopyBackups> behind(StorageServices services, Volume restored) {
        return Optional.ofNullable(restored.sourceBackupId())
                .flatMap(services.cloud().backups()::find)
                .flatMap(backup ->
                        field(backup, "key").map(key -> new CopyBackups(services, backup.compartmentId(), key)));
    }

    /** Whether any copy made the backup. */
    public static boolean ofAnyCopy(Backup backup) {
        return NAME.matcher(backup.name()).matches();
    }

    /** The name of the copy that made the backup. */
    public static String copyName(Backup backup) {
        return field(backup, "copy").orElseThrow();
    }

    public String nameFor(int part, String copyName) {
        return "fanfleet-copy:1:" + key + ":" + part + ":" + copyName;
    }

    public Backup remember(Backup made) {
        known.put(made.id(), made);
        return made;
    }

    /** Looks for them, and gives one for each part that has any. */
    public SortedMap<Integer, Backup> byPart() {
        SortedMap<Integer, Backup> found = new TreeMap<>();
        live().forEach(backup -> found.putIfAbsent(part(backup), backup));
        return found;
    }

    /** The ids of those that are not known to be gone. Sends no request. */
    public Set<String> ids() {
        return Set.copyOf(known.keySet());
    }

    /** Throws unless it becomes AVAILABLE. */
    public void await(Backup backup) {
        Optional<Backup> done = settled(backup);
        if (done.filter(Backup::available).isEmpty()) {
            throw new FanfleetException("The backup " + backup.id() + " became "
                    + done.map(Backup::state).orElse("TERMINATED") + ".");
        }
    }

    /** The first part's goes last, as it leads {@link #behind} to the others. */
    public void deleteAll() {
        List<Backup> doomed = live().sorted(
                        Comparator.comparing(CopyBackups::part).reversed())
                .toList();
        doomed.forEach(backup -> settled(backup).filter(Backup::live).ifPresent(backups()::delete));
        for (Backup backup : List.copyOf(known.values())) {
            Optional<Backup> end = services.await(
                    "the deletion of " + backup.id(),
                    () -> Optional.of(backups().current(backup).filter(now -> !now.terminated()))
                            .filter(now -> now.isEmpty() || now.get().state().equals("FAULTY")));
            if (end.isPresent()) {
                throw new FanfleetException("OCI could not delete the backup " + backup.id() + ", which is FAULTY.");
            }
            known.remove(backup.id());
        }
    }

    private Stream<Backup> live() {
        backups().list(compartmentId).stream()
                .filter(backup -> !backup.terminated() && field(backup, "key").equals(Optional.of(key)))
                .forEach(this::remember);
        return known.values().stream()
                .flatMap(backup -> backups().current(backup).stream())
                .filter(Backup::live);
    }

    private Optional<Backup> settled(Backup backup) {
        return services.await(
                "the backup " + backup.id(),
                () -> Optional.of(backups().current(backup))
                        .filter(now -> now.filter(Backup::inProgress).isEmpty()));
    }

    private static int part(Backup backup) {
        return field(backup, "part").map(Integer::parseInt).orElse(0);
    }

    private static Optional<String> field(Backup backup, String name) {
        return Optional.of(NAME.matcher(backup.name())).filter(Matcher::matches).map(fields -> fields.group(name));
    }

    private Backups backups() {
        return services.cloud().backups();
    }
}
