package dev.fanfleet.accelerators.internal.device;

import dev.fanfleet.accelerators.Accelerator;
import java.util.regex.Pattern;

/** What depends on the release of NVIDIA's driver. */
public final class Drivers {
    private static final Pattern RELEASE = Pattern.compile("^\\d{1,6}");

    private Drivers() {}

    /** False if the version is unknown. */
    public static boolean atLeast(Accelerator gpu, int release) {
        return gpu.driverVersion().stream()
                .flatMap(version -> RELEASE.matcher(version).results())
                .anyMatch(found -> Integer.parseInt(found.group()) >= release);
    }
}
