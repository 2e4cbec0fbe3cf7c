package dev.fanfleet.accelerators.internal.platform;

import dev.fanfleet.accelerators.DeviceFault;
import dev.fanfleet.accelerators.DiscoveryException;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.CommandTimeoutException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.text.Words;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A vendor's management program on one host. */
public record Tool(String program, Shell shell, Duration timeLimit) {
    private static final Logger log = LoggerFactory.getLogger(Tool.class);
    private static final int NOT_FOUND = 127;
    private static final Pattern REJECTION =
            Pattern.compile("(?i)not a valid field|invalid field|unknown field|not a valid query");

    public CommandResult run(String... arguments) {
        try {
            return shell.run(Command.builder(program)
                    .addArguments(arguments)
                    .timeLimit(timeLimit)
                    .build());
        } catch (CommandTimeoutException e) {
            throw new DiscoveryException(
                    program + " did not answer within " + Words.duration(timeLimit)
                            + ". A device or its driver may be hung: look at the kernel's log, or allow more time.",
                    e);
        }
    }

    /** Runs a query, leaving out each field that the tool rejects as too new. Empty if it is not installed. */
    public Optional<CommandResult> query(List<String> wanted, Function<String, String[]> arguments) {
        List<String> fields = new ArrayList<>(wanted);
        while (true) {
            CommandResult result = run(arguments.apply(String.join(",", fields)));
            // The dynamic loader also exits with 127, for a tool that is there but broken.
            if (result.exitCode() == NOT_FOUND && !result.stderr().matches("(?s).*(shared librar|symbol lookup).*")) {
                return Optional.empty();
            }
            List<String> rejected = printed(result)
                    .lines()
                    .filter(line -> REJECTION.matcher(line).find())
                    .flatMap(line -> Pattern.compile("[^\\w.]+|\\.$").splitAsStream(line))
                    .toList();
            if (!fields.removeAll(rejected) || fields.isEmpty()) {
                return Optional.of(result);
            }
        }
    }

    /**
     * Parses the listings and, if they hold cards, the topology that these arguments print. A listing's exit code is
     * never passed over: without a fault to explain it, it becomes one.
     */
    public Inventory read(Vendor vendor, List<CommandResult> listings, String... topologyArguments) {
        if (listings.stream().anyMatch(CommandResult::truncated)) {
            throw new DiscoveryException(program + " printed more than can be kept.", null);
        }
        String text = listings.stream().map(Tool::printed).collect(Collectors.joining("\n"));
        Optional<CommandResult> failed =
                listings.stream().filter(listing -> !listing.succeeded()).findFirst();
        Inventory inventory;
        try {
            inventory = Inventory.parse(vendor, text);
        } catch (DiscoveryException e) {
            throw failed.map(result ->
                            new DiscoveryException(e.getMessage() + " (exit code " + result.exitCode() + ")", e))
                    .orElse(e);
        }
        if (inventory.cards().isEmpty()) {
            return inventory;
        }
        inventory = Inventory.parse(vendor, text, topology(topologyArguments));
        return failed.isEmpty() || !inventory.faults().isEmpty()
                ? inventory
                : inventory.toBuilder()
                        .addFaults(DeviceFault.of(vendor, program + " ended with " + failed.get()))
                        .build();
    }

    /** Empty on a host that does not support it, as many virtual machines do not. */
    private String topology(String... arguments) {
        CommandResult result = run(arguments);
        if (!result.succeeded()) {
            log.debug("{} {} on {} gave {}", program, List.of(arguments), shell.name(), result);
            return "";
        }
        return result.stdout();
    }

    /** Both streams, as the tools print their errors on either. */
    private static String printed(CommandResult result) {
        return result.stdout() + "\n" + result.stderr();
    }
}
