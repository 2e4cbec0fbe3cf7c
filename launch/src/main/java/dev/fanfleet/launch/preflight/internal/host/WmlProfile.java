package dev.fanfleet.launch.preflight.internal.host;

import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.Size;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Checks;
import dev.fanfleet.launch.preflight.WmlAccelerator;
import dev.fanfleet.launch.preflight.internal.accelerator.DaemonChecks;
import dev.fanfleet.launch.preflight.internal.directory.Directory;
import dev.fanfleet.launch.preflight.internal.network.Ports;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The prerequisites of IBM Watson Machine Learning Accelerator, in an order in which their remedies can run. */
public final class WmlProfile {
    private static final int LIMIT = 65_536;
    private static final int ELASTICSEARCH_MAP_COUNT = 262_144;

    private WmlProfile() {}

    public static List<Check> of(WmlAccelerator site) {
        return Stream.of(
                        system(),
                        accounts(site.administrator()),
                        services(site.managementHosts()),
                        directories(site),
                        gpus())
                .flatMap(List::stream)
                .toList();
    }

    private static List<Check> system() {
        return List.of(
                Checks.operatingSystem("rhel", "7.6", "7.7"),
                Checks.architecture("x86_64", "ppc64le"),
                Checks.rootOrSudo(),
                WmlChecks.repositories(),
                Checks.programs("wget", "nano", "bzip2"),
                Checks.kernelHeaders(),
                WmlChecks.memoryHotAdd(),
                Checks.sysctl("vm.max_map_count", ELASTICSEARCH_MAP_COUNT));
    }

    private static List<Check> accounts(String administrator) {
        return List.of(
                Checks.sameUser(administrator),
                Checks.processes(administrator, LIMIT),
                Checks.openFiles(administrator, LIMIT),
                Checks.processes("root", LIMIT),
                Checks.openFiles("root", LIMIT));
    }

    private static List<Check> services(List<String> managementHosts) {
        Check heap = WmlChecks.elasticsearchHeap();
        return List.of(
                new Ports(managementHosts.stream().distinct().toList(), List.of(9243, 9280, 5000, 5001, 27017, 6379)),
                managementHosts.isEmpty() ? heap : heap.onlyOn(managementHosts));
    }

    private static List<Check> directories(WmlAccelerator site) {
        String shared = site.sharedDirectory();
        List<Check> checks = new ArrayList<>(List.of(Checks.sharedDirectory(shared)));
        if (!site.installed()) {
            checks.add(Checks.emptyDirectory(shared));
        }
        checks.addAll(List.of(
                Checks.freeSpace(shared, Size.gibibytes(2)),
                Checks.directoryOwner(shared, site.administrator()),
                Checks.directoryMode(shared, "755"),
                Checks.directoryOwner(site.resultDirectory(), site.administrator()),
                Checks.directoryMode(site.resultDirectory(), "1733"),
                new Directory(site.dataDirectory()).readableIfPresent(site.administrator())));
        return checks;
    }

    private static List<Check> gpus() {
        return List.of(
                Checks.noOldNvidiaPackages("10.2", "440"),
                Checks.minDriver(Vendor.NVIDIA, "440"),
                DaemonChecks.persistence("ppc64le"::equals),
                Checks.exclusiveComputeMode());
    }
}
