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
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Combines each vendor's devices and the shell's device variables into one inventory. */
final class Discovery {
    static final Duration TIME_LIMIT = Duration.ofSeconds(30);

    private static final int NOT_FOUND = 127;

    private final Shell shell;
    private final Duration timeLimit;
    private final Inventory.Builder all = Inventory.builder();
    private final List<DiscoveryException> failures = new ArrayList<>();

    private Discovery(Shell shell, Duration timeLimit) {
        this.shell = shell;
        this.timeLimit = timeLimit;
    }

    static Inventory discover(Shell shell, List<Vendor> vendors, Duration timeLimit) {
        Require.positive("timeLimit", timeLimit);
        return new Discovery(shell, timeLimit).discover(vendors);
    }

    private Inventory discover(List<Vendor> vendors) {
        Map<Vendor, String> scripts = new LinkedHashMap<>();
        for (Vendor vendor : vendors) {
            VendorProfile profile = VendorProfile.of(vendor);
            profile.cli().ifPresent(cli -> add(vendor, new CliDiscovery(vendor, cli, shell, timeLimit)::discover));
            profile.script().ifPresent(script -> scripts.put(vendor, script));
        }
        Map<String, List<String>> printed = hasCards() || !scripts.isEmpty() ? readHost(scripts) : Map.of();
        for (Vendor vendor : scripts.keySet()) {
            Optional.ofNullable(printed.get(vendor.name()))
                    .ifPresent(lines -> add(vendor, () -> Inventory.parse(vendor, String.join("\n", lines))));
        }
        if (hasCards()) {
            return all.putInheritedEnvironment(masks(printed)).build();
        }
        if (!failures.isEmpty()) {
            String reasons = failures.stream().map(Throwable::getMessage).collect(Collectors.joining(" "));
            throw new DiscoveryException(shell.name(), reasons, failures.get(0));
        }
        return all.build();
    }

    private void add(Vendor vendor, Supplier<Inventory> listing) {
        try {
            all.addAll(listing.get());
        } catch (DiscoveryException e) {
            failures.add(e);
            all.addFaults(DeviceFault.of(vendor, String.valueOf(e.getMessage())));
        }
    }

    private boolean hasCards() {
        return !all.build().cards().isEmpty();
    }

    /** Leaves out the variables of a vendor whose script found no driver. Slurm sets AMD's for any GPU. */
    private static Map<String, String> masks(Map<String, List<String>> printed) {
        Map<String, String> masks = new HashMap<>();
        Vendor.values().stream()
                .filter(vendor -> VendorProfile.of(vendor).script().isEmpty() || printed.containsKey(vendor.name()))
                .flatMap(vendor -> VendorProfile.of(vendor).deviceVariables().stream())
                .forEach(name ->
                        Optional.ofNullable(printed.get(name)).ifPresent(lines -> masks.put(name, lines.get(0))));
        return masks;
    }

    /**
     * Runs the scripts and reads the masks in one command, and gives the lines by the name of their vendor or variable. It
     * reads variables by name, so that no other, which may be a secret, leaves the host.
     */
    private Map<String, List<String>> readHost(Map<Vendor, String> scripts) {
        StringBuilder text = new StringBuilder();
        scripts.forEach((vendor, script) -> text.append("(\n" + script + ") | sed 's/^/" + vendor.name() + "=/'\n"));
        text.append("printf '%s\\n'");
        VendorProfile.allDeviceVariables()
                .forEach(name -> text.append(" ${" + name + "+\"" + name + "=$" + name + "\"}"));
        String problem = (hasCards() ? "Its device masks" : "The kernel's files") + " cannot be read: ";
        CommandResult result;
        try {
            result = shell.run(Command.builder("sh")
                    .addArguments("-c", text.toString())
                    .timeLimit(timeLimit)
                    .build());
        } catch (CommandTimeoutException e) {
            throw new DiscoveryException(shell.name(), problem + e.getMessage(), e);
        }
        // A host that has neither a tool nor sh has no devices.
        if (result.truncated() || (!result.succeeded() && (hasCards() || result.exitCode() != NOT_FOUND))) {
            throw new DiscoveryException(shell.name(), problem + result, null);
        }
        return result.stdout()
                .lines()
                .map(line -> line.split("=", 2))
                .filter(pair -> pair.length == 2)
                .collect(Collectors.groupingBy(
                        pair -> pair[0], Collectors.mapping(pair -> pair[1], Collectors.toList())));
    }
}
