package dev.fanfleet.oci.storage.internal.plan;

import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.oci.storage.Multiattach;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * What a description asks of a share's volumes: how many may read each, and what new clones are like.
 *
 * @param dataset each of the dataset's {@code parts}
 * @param tuned whether the planner chooses the level and the size that are not given
 * @param sizeGb of the clone of one part
 */
public record CloneRules(
        VolumeLimits dataset,
        int parts,
        OptionalInt readersPerVolume,
        OptionalInt minThroughput,
        boolean tuned,
        OptionalInt vpusPerGb,
        OptionalLong sizeGb) {
    public static final int DEFAULT_READERS = 8;

    public static CloneRules of(Multiattach wanted, VolumeLimits dataset, int parts) {
        return new CloneRules(
                dataset,
                parts,
                wanted.readersPerVolume(),
                wanted.minThroughputPerNode(),
                wanted.tuneClones(),
                wanted.cloneVpusPerGb(),
                wanted.cloneSize().stream()
                        .mapToLong(size -> VolumeLimits.partSizeGb(size, parts))
                        .findAny());
    }

    /** For clones that are like the dataset. */
    public static CloneRules withReaders(VolumeLimits dataset, int parts, int readers) {
        return new CloneRules(
                dataset,
                parts,
                OptionalInt.of(readers),
                OptionalInt.empty(),
                false,
                OptionalInt.empty(),
                OptionalLong.empty());
    }

    /** For clones that the planner tunes freely. */
    public static CloneRules tunedFor(VolumeLimits dataset, int parts, int throughput) {
        return new CloneRules(
                dataset,
                parts,
                OptionalInt.empty(),
                OptionalInt.of(throughput),
                true,
                OptionalInt.empty(),
                OptionalLong.empty());
    }

    CloneRules withThroughput(int throughput) {
        return new CloneRules(dataset, parts, readersPerVolume, OptionalInt.of(throughput), tuned, vpusPerGb, sizeGb);
    }

    CloneRules withAnyLevelAndSize() {
        return new CloneRules(
                dataset, parts, readersPerVolume, minThroughput, tuned, OptionalInt.empty(), OptionalLong.empty());
    }

    /** The limit of readers, whatever the volume. Without tuning, a throughput replaces the default. */
    int readerCap() {
        return readersPerVolume.orElse(minThroughput.isPresent() && !tuned ? Integer.MAX_VALUE : DEFAULT_READERS);
    }

    /** How many may read this volume: none, if it is too slow for one. A node reads all parts at the same speed. */
    public int readers(VolumeLimits volume) {
        long fastEnough = minThroughput.isPresent()
                ? parts * volume.kilobytesPerSecond() / (1000L * minThroughput.getAsInt())
                : Long.MAX_VALUE;
        return (int) Math.min(fastEnough, Math.min(readerCap(), volume.mostReaders()));
    }

    /** A new clone without tuning: like the dataset, except for what is given. */
    public VolumeLimits untuned() {
        return new VolumeLimits(Math.max(sizeGb.orElse(0), dataset.sizeGb()), vpusPerGb.orElse(dataset.vpusPerGb()));
    }

    /** Throws {@link InvalidValueException} for a value that OCI would refuse, or that no clone can meet. */
    public void check() {
        VolumeLimits clone = untuned();
        sizeGb.ifPresent(given -> Require.that(
                given >= dataset.sizeGb(),
                "cloneSize",
                Size.gibibytes(given * parts),
                "must be at least the dataset's " + Size.gibibytes(dataset.sizeGb() * parts)));
        VolumeLimits level = tuned && vpusPerGb.isEmpty() ? new VolumeLimits(clone.sizeGb(), 0) : clone;
        readersPerVolume.ifPresent(readers -> Require.that(
                readers <= level.mostReaders(),
                "readersPerVolume",
                readers,
                "must be at most " + level.mostReaders() + ", OCI's limit at " + level.vpusPerGb() + " VPU/GB"));
        String volumes = parts == 1
                ? "a whole volume of " + clone.sizeGb() + " GB gives"
                : parts + " whole volumes of " + clone.sizeGb() + " GB give";
        minThroughput.ifPresent(throughput -> Require.that(
                tuned || readers(clone) > 0,
                "minThroughputPerNode",
                throughput,
                "must be at most the " + parts * clone.kilobytesPerSecond() / 1000 + " MB/s that " + volumes + " at "
                        + clone.vpusPerGb() + " VPU/GB, unless tuneClones(true) lets the planner make faster clones"));
    }
}
