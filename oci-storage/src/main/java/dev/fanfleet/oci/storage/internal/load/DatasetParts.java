package dev.fanfleet.oci.storage.internal.load;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.cloud.Volumes;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the volumes of a dataset, by their tags. */
public record DatasetParts(StorageServices services) {
    /** For callers that cannot go on after a problem. */
    public static final Consumer<String> REFUSE = problem -> {
        throw new FanfleetException(problem);
    };

    /** The volumes in order. If one is missing or doubled, {@code problems} is told and the list is incomplete. */
    public List<Volume> of(Volume first, Consumer<String> problems) {
        int count = count(first);
        Map<Integer, Volume> found = found(first, problems);
        List<String> missing = IntStream.rangeClosed(1, count)
                .filter(number -> !found.containsKey(number))
                .mapToObj(String::valueOf)
                .toList();
        if (!missing.isEmpty()) {
            problems.accept("The dataset " + first.id() + " has " + count + " parts, and " + first.compartmentId()
                    + " lacks part " + String.join(", ", missing)
                    + ". If it was moved or its tags were changed, undo that."
                    + " If it was deleted, delete the dataset and load it again.");
        }
        return List.copyOf(found.values());
    }

    /** The volumes that exist, by their numbers. */
    public SortedMap<Integer, Volume> found(Volume first, Consumer<String> problems) {
        SortedMap<Integer, Volume> found = new TreeMap<>(Map.of(1, first));
        for (Volume volume : others(first.id(), first.compartmentId(), count(first))) {
            DatasetTags.Part part = DatasetTags.partOf(volume).orElseThrow();
            Volume twin = found.put(part.number(), volume);
            if (twin != null) {
                problems.accept("Both " + twin.id() + " and " + volume.id() + " are tagged as " + part + " of "
                        + first.id() + ". Delete the dataset, and load it again.");
            }
        }
        return found;
    }

    /** All but the first. Lists twice before it finds too few, as one that was just made may not be listed yet. */
    List<Volume> others(String datasetId, String compartmentId, int count) {
        List<Volume> others = count == 1 ? List.of() : listOthers(datasetId, compartmentId);
        if (others.size() >= count - 1) {
            return others;
        }
        services.time().sleep(services.settleTime());
        return listOthers(datasetId, compartmentId);
    }

    public static int count(Volume volume) {
        return DatasetTags.partOf(volume).map(DatasetTags.Part::count).orElse(1);
    }

    private List<Volume> listOthers(String datasetId, String compartmentId) {
        Volumes volumes = services.cloud().volumes();
        Predicate<Volume> belongs = volume -> volume.live()
                && DatasetTags.partOf(volume)
                        .filter(part -> part.number() > 1 && part.datasetId().equals(datasetId))
                        .isPresent();
        return volumes.list(compartmentId).stream()
                .filter(belongs)
                // A listing may lag behind the seal.
                .flatMap(volume -> volume.available() && DatasetRepository.sealed(volume)
                        ? Stream.of(volume)
                        : volumes.current(volume).stream())
                .filter(belongs)
                .toList();
    }
}
