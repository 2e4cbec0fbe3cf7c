package dev.fanfleet.oci.storage.internal.host;

import dev.fanfleet.core.Mount;
import dev.fanfleet.core.internal.value.Require;
import java.util.Arrays;
import java.util.List;

/**
 * A dataset at a path, and the marker that proves it to a job.
 *
 * <p>A sealed dataset carries its marker, so the proof comes and goes with the mount. A volume made by hand cannot be
 * written to, so mounting it leaves a marker in {@code /run}, which unmounting or a reboot removes.
 *
 * @param datasetId the id of the volume that was loaded, also where a clone or a copy of it is mounted
 */
public record MountPoint(String path, String datasetId, String datasetName, boolean sealed) {
    public MountPoint {
        path = checkedPath("mountAt", path);
    }

    /** The path without doubled or trailing slashes. Refuses the root, and "." and ".." as parts. */
    public static String checkedPath(String field, String path) {
        Require.absolutePath(field, path);
        List<String> parts =
                Arrays.stream(path.split("/")).filter(part -> !part.isEmpty()).toList();
        Require.that(!parts.isEmpty(), field, path, "must be below the root directory");
        Require.that(!parts.contains(".") && !parts.contains(".."), field, path, "must not hold \".\" or \"..\"");
        return "/" + String.join("/", parts);
    }

    /** The marker's line for the dataset in this volume. */
    public static String markerLine(String datasetId) {
        return "fanfleet-dataset 1 " + datasetId;
    }

    public Mount toMount(List<String> hosts) {
        return Mount.builder()
                .dataset(datasetName)
                .path(path)
                .addHosts(hosts)
                .marker(markerFile(), markerLine(datasetId))
                .build();
    }

    String markerFile() {
        return (sealed ? "" : "/run/fanfleet/markers") + path + "/.fanfleet-dataset";
    }
}
