package dev.fanfleet.samples;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Listener;
import dev.fanfleet.core.Ssh;
import dev.fanfleet.oci.storage.Dataset;
import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.MultiattachPlan;
import dev.fanfleet.oci.storage.Nodes;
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

/** Shares a dataset in a real tenancy. It prints the plan, and changes nothing unless told to. */
public final class ShareSample {
    private static final Set<String> SWITCHES = Set.of("--apply", "--release", "--help");
    private static final Set<String> OPTIONS = Set.of(
            "--name",
            "--dataset",
            "--instances",
            "--pool",
            "--compartment",
            "--mount-at",
            "--ssh-user",
            "--config",
            "--profile",
            "--endpoint");
    private static final String USAGE = """
            Usage: samples/run share --name NAME --dataset VOLUME_OCID --instances OCID,OCID,... [options]

            Prints the plan for putting a block volume on every node. Changes nothing without --apply or --release.

              --pool OCID          the members of an instance pool, in place of --instances
              --compartment OCID   the pool's compartment (default: the dataset's)
              --mount-at PATH      mount it there too, by SSH to each node's private address
              --ssh-user USER      a user with sudo and no password (default: opc)
              --config FILE        the OCI configuration file (default: ~/.oci/config)
              --profile NAME       its profile (default: DEFAULT)
              --endpoint URL       another address for the API, such as a simulator's
              --apply              carry the plan out; the clones are billed until they are released
              --release            unmount (with --mount-at), detach, and delete the clones; the dataset stays

            The IAM statements are in docs/multiattach.md.""";

    private ShareSample() {}

    public static void main(String[] args) {
        System.exit(run(List.of(args), System.out, System.err));
    }

    static int run(List<String> args, PrintStream out, PrintStream err) {
        try {
            Map<String, String> options = parse(args);
            if (options.containsKey("--help")) {
                out.println(USAGE);
            } else {
                share(options, out);
            }
            return 0;
        } catch (InvalidValueException e) {
            err.println(e.getMessage() + "\nSee: samples/run share --help");
            return 2;
        } catch (FanfleetException e) {
            err.println(e.getMessage());
            return 1;
        }
    }

    private static void share(Map<String, String> options, PrintStream out) {
        String name = required(options, "--name");
        String volumeId = required(options, "--dataset");
        if (options.containsKey("--pool") == options.containsKey("--instances")) {
            throw new InvalidValueException("Give either --instances or --pool.");
        }
        if (options.containsKey("--apply") && options.containsKey("--release")) {
            throw new InvalidValueException("--apply cannot be combined with --release.");
        }
        requireWith(options, "--compartment", "--pool");
        requireWith(options, "--ssh-user", "--mount-at");
        OciStorage.Builder connection = OciStorage.builder().listener(Listener.printing(out));
        Optional.ofNullable(options.get("--config")).map(Path::of).ifPresent(connection::configFile);
        Optional.ofNullable(options.get("--profile")).ifPresent(connection::profile);
        Optional.ofNullable(options.get("--endpoint")).map(ShareSample::address).ifPresent(connection::endpoint);
        if (options.containsKey("--mount-at")) {
            String user = options.getOrDefault("--ssh-user", "opc");
            connection.nodeShells(node ->
                    Ssh.builder().host(node.privateIp()).user(user).build().open());
        }
        try (OciStorage oci = connection.build()) {
            Dataset dataset = oci.dataset(volumeId);
            Multiattach.Builder wanted = Multiattach.builder()
                    .name(name)
                    .dataset(dataset)
                    .nodes(
                            options.containsKey("--pool")
                                    ? Nodes.instancePool(
                                            options.getOrDefault("--compartment", dataset.compartmentId()),
                                            required(options, "--pool"))
                                    : Nodes.instances(List.of(
                                            required(options, "--instances").split(",", -1))));
            Optional.ofNullable(options.get("--mount-at")).ifPresent(wanted::mountAt);
            if (options.containsKey("--release")) {
                oci.release(wanted.build());
                return;
            }
            MultiattachPlan plan = oci.plan(wanted.build());
            out.println(plan + "\n");
            out.println(
                    options.containsKey("--apply")
                            ? oci.apply(plan)
                                    + "\nIt lives until you run the same command with --release in place of --apply."
                            : "Nothing was changed. Add --apply to carry this out.");
        }
    }

    private static Map<String, String> parse(List<String> args) {
        Map<String, String> options = new HashMap<>();
        for (Iterator<String> words = args.iterator(); words.hasNext(); ) {
            String word = words.next();
            if (options.containsKey(word)) {
                throw new InvalidValueException(word + " is given twice.");
            } else if (SWITCHES.contains(word)) {
                options.put(word, "");
            } else if (OPTIONS.contains(word) && words.hasNext()) {
                options.put(word, words.next());
            } else {
                throw new InvalidValueException(
                        word + (OPTIONS.contains(word) ? " needs a value." : " is not an option."));
            }
        }
        return options;
    }

    private static String required(Map<String, String> options, String option) {
        return Optional.ofNullable(options.get(option))
                .orElseThrow(() -> new InvalidValueException(option + " is required."));
    }

    private static void requireWith(Map<String, String> options, String option, String needed) {
        if (options.containsKey(option) && !options.containsKey(needed)) {
            throw new InvalidValueException(option + " needs " + needed + ".");
        }
    }

    private static URI address(String url) {
        try {
            return URI.create(url);
        } catch (IllegalArgumentException e) {
            throw new InvalidValueException("--endpoint must be a URL: " + e.getMessage());
        }
    }
}
