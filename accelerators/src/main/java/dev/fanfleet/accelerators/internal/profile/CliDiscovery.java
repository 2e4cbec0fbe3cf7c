package dev.fanfleet.accelerators.internal.profile;

import dev.fanfleet.accelerators.DeviceFault;
import dev.fanfleet.accelerators.DiscoveryException;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.CommandTimeoutException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.text.MessageText;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lists one vendor's devices on a host by running the vendor's tool. */
public record CliDiscovery(Vendor vendor, VendorCli cli, Shell shell, Duration timeLimit) {
    private static final Logger log = LoggerFactory.getLogger(CliDiscovery.class);
    private static final int NOT_FOUND = 127;
    private static final Pattern REJECTION = Pattern.compile("(?i)" + VendorCli.FIELD_REJECTED);

    /** The inventory is empty if the tool is not installed. */
    public Inventory discover() {
        return query().map(query -> read(
                        Stream.concat(Stream.of(query), cli.listings().stream().map(this::run))
                                .toList()))
                .orElseGet(() -> Inventory.builder().build());
    }

    private CommandResult run(String command) {
        try {
            List<String> words = List.of(command.split(" "));
            return shell.run(Command.builder(words.get(0))
                    .addArguments(words.subList(1, words.size()))
                    .timeLimit(timeLimit)
                    .build());
        } catch (CommandTimeoutException e) {
            throw new DiscoveryException(
                    cli.program() + " did not answer within " + MessageText.duration(timeLimit)
                            + ". A device or its driver may be hung: look at the kernel's log, or allow more time.",
                    e);
        }
    }

    /** Runs the query, and repeats it without each field that the tool rejects. Empty if the tool is not installed. */
    private Optional<CommandResult> query() {
        List<String> fields = new ArrayList<>(List.of((cli.fields() + "," + cli.newerFields()).split(",")));
        while (true) {
            CommandResult result = run(cli.query().replace("%s", String.join(",", fields)));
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
     * Parses the listings and, if they have cards, the topology. A failed listing becomes a fault unless the output
     * already reports one.
     */
    private Inventory read(List<CommandResult> listings) {
        if (listings.stream().anyMatch(CommandResult::truncated)) {
            throw new DiscoveryException(cli.program() + " printed more than the output limit.", null);
        }
        String text = listings.stream().map(CliDiscovery::printed).collect(Collectors.joining("\n"));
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
        inventory = Inventory.parse(vendor, text, topology());
        return failed.isEmpty() || !inventory.faults().isEmpty()
                ? inventory
                : inventory.toBuilder()
                        .addFaults(DeviceFault.of(vendor, cli.program() + " ended with " + failed.get()))
                        .build();
    }

    /** Empty on a host that does not support it, as many virtual machines do not. */
    private String topology() {
        CommandResult result = run(cli.topology());
        if (!result.succeeded()) {
            log.debug("{} on {} gave {}", cli.topology(), shell.name(), result);
            return "";
        }
        return result.stdout();
    }

    /** Both streams, because the tools print errors on either. */
    private static String printed(CommandResult result) {
        return result.stdout() + "\n" + result.stderr();
    }
}
