package dev.fanfleet.accelerators;

import dev.fanfleet.accelerators.internal.profile.CliDiscovery;
import dev.fanfleet.accelerators.internal.profile.VendorProfile;
import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.CommandTimeoutException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.value.Require;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Combines each vendor's devices and the shell's device variables into one inventory. */
final class Discovery {
    static final Duration TIME_LIMIT = Duration.ofSeconds(30);

    private Discovery() {}

    static Inventory discover(Shell shell, List<Vendor> vendors, Duration timeLimit) {
        Require.positive("timeLimit", timeLimit);
        Inventory.Builder all = Inventory.builder();
        List<DiscoveryException> failures = new ArrayList<>();
        for (Vendor vendor : vendors) {
            try {
                all.addAll(new CliDiscovery(vendor, VendorProfile.of(vendor).cli(), shell, timeLimit).discover());
            } catch (DiscoveryException e) {
                failures.add(e);
                all.addFaults(DeviceFault.of(vendor, String.valueOf(e.getMessage())));
            }
        }
        if (!all.build().cards().isEmpty()) {
            return all.putInheritedEnvironment(masks(shell, timeLimit)).build();
        }
        if (!failures.isEmpty()) {
            String reasons = failures.stream().map(Throwable::getMessage).collect(Collectors.joining(" "));
            throw new DiscoveryException(shell.name(), reasons, failures.get(0));
        }
        return all.build();
    }

    /** Reads the variables by name, so that no other variable, which may be a secret, leaves the host. */
    private static Map<String, String> masks(Shell shell, Duration timeLimit) {
        String words = VendorProfile.allDeviceVariables().stream()
                .map(name -> "${" + name + "+\"" + name + "=$" + name + "\"}")
                .collect(Collectors.joining(" "));
        CommandResult result;
        try {
            result = shell.run(Command.builder("sh")
                    .addArguments("-c", "printf '%s\\n' " + words)
                    .timeLimit(timeLimit)
                    .build());
        } catch (CommandTimeoutException e) {
            throw new DiscoveryException(shell.name(), "Its device masks cannot be read: " + e.getMessage(), e);
        }
        if (!result.succeeded()) {
            throw new DiscoveryException(shell.name(), "Its device masks cannot be read: " + result, null);
        }
        return result.stdout()
                .lines()
                .map(line -> line.split("=", 2))
                .filter(pair -> pair.length == 2)
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1], (first, later) -> first));
    }
}
