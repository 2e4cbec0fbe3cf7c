package dev.fanfleet.samples;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Listener;
import dev.fanfleet.oci.storage.Dataset;
import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.MultiattachPlan;
import dev.fanfleet.oci.storage.Nodes;
import dev.fanfleet.oci.storage.OciStorage;
import java.io.PrintStream;
import java.util.List;
import java.util.Set;

/** Shares a dataset in a real tenancy. It prints the plan, and changes nothing unless told to. */
public final class ShareSample {
    private static final Set<String> SWITCHES = Set.of("--apply", "--release", "--help");
    private static final Set<String> OPTIONS =
            Set.of("--name", "--dataset", "--instances", "--pool", "--compartment", "--mount-at");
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
        return Options.exitCode("share", err, () -> {
            Options options = new Options(args, SWITCHES, OPTIONS);
            if (options.has("--help")) {
                out.println(USAGE);
            } else {
                share(options, out);
            }
            return 0;
        });
    }

    private static void share(Options options, PrintStream out) {
        String name = options.required("--name");
        String volumeId = options.required("--dataset");
        if (options.has("--pool") == options.has("--instances")) {
            throw new InvalidValueException("Give either --instances or --pool.");
        }
        if (options.has("--apply") && options.has("--release")) {
            throw new InvalidValueException("--apply cannot be combined with --release.");
        }
        options.requireWith("--compartment", "--pool");
        options.requireWith("--ssh-user", "--mount-at");
        OciStorage.Builder connection = options.storage().listener(Listener.printing(out));
        if (options.has("--mount-at")) {
            connection.nodeShells(options::nodeShell);
        }
        try (OciStorage oci = connection.build()) {
            Dataset dataset = oci.dataset(volumeId);
            Multiattach.Builder wanted = Multiattach.builder()
                    .name(name)
                    .dataset(dataset)
                    .nodes(
                            options.has("--pool")
                                    ? Nodes.instancePool(
                                            options.find("--compartment").orElse(dataset.compartmentId()),
                                            options.required("--pool"))
                                    : Nodes.instances(List.of(
                                            options.required("--instances").split(",", -1))));
            options.find("--mount-at").ifPresent(wanted::mountAt);
            if (options.has("--release")) {
                oci.release(wanted.build());
                return;
            }
            MultiattachPlan plan = oci.plan(wanted.build());
            out.println(plan + "\n");
            out.println(
                    options.has("--apply")
                            ? oci.apply(plan)
                                    + "\nIt lives until you run the same command with --release in place of --apply."
                            : "Nothing was changed. Add --apply to carry this out.");
        }
    }
}
