package dev.fanfleet.samples;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Ssh;
import dev.fanfleet.oci.storage.Node;
import dev.fanfleet.oci.storage.OciStorage;
import java.io.PrintStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntSupplier;

/** A sample's command line. */
final class Options {
    /** The options that {@link #storage} reads. */
    static final Set<String> OF_STORAGE = Set.of("--config", "--profile", "--endpoint", "--ssh-user");

    private final Map<String, String> values = new HashMap<>();

    /** A switch stands alone, and an option is followed by its value. Those of {@link #OF_STORAGE} are always known. */
    Options(List<String> arguments, Set<String> switches, Set<String> options) {
        for (Iterator<String> words = arguments.iterator(); words.hasNext(); ) {
            String word = words.next();
            boolean takesValue = options.contains(word) || OF_STORAGE.contains(word);
            if (has(word)) {
                throw new InvalidValueException(word + " is given twice.");
            } else if (switches.contains(word)) {
                values.put(word, "");
            } else if (takesValue && words.hasNext()) {
                values.put(word, words.next());
            } else {
                throw new InvalidValueException(word + (takesValue ? " needs a value." : " is not an option."));
            }
        }
    }

    /** Runs a sample and gives its exit code: 2 for a mistake in its input, and 1 for another error. */
    static int exitCode(String sample, PrintStream err, IntSupplier main) {
        try {
            return main.getAsInt();
        } catch (InvalidValueException e) {
            err.println(e.getMessage() + "\nSee: samples/run " + sample + " --help");
            return 2;
        } catch (FanfleetException e) {
            err.println(e.getMessage());
            return 1;
        }
    }

    boolean has(String option) {
        return values.containsKey(option);
    }

    Optional<String> find(String option) {
        return Optional.ofNullable(values.get(option));
    }

    String required(String option) {
        return find(option).orElseThrow(() -> new InvalidValueException(option + " is required."));
    }

    void requireWith(String option, String needed) {
        if (has(option) && !has(needed)) {
            throw new InvalidValueException(option + " needs " + needed + ".");
        }
    }

    OciStorage.Builder storage() {
        OciStorage.Builder storage = OciStorage.builder();
        find("--config").map(Path::of).ifPresent(storage::configFile);
        find("--profile").ifPresent(storage::profile);
        find("--endpoint").map(Options::address).ifPresent(storage::endpoint);
        return storage;
    }

    /** SSH to the node's private address. */
    Shell nodeShell(Node node) {
        return Ssh.builder()
                .host(node.privateIp())
                .user(find("--ssh-user").orElse("opc"))
                .build()
                .open();
    }

    private static URI address(String url) {
        try {
            return URI.create(url);
        } catch (IllegalArgumentException e) {
            throw new InvalidValueException("--endpoint must be a URL: " + e.getMessage());
        }
    }
}
