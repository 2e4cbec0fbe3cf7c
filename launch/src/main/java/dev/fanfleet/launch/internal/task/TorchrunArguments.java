package dev.fanfleet.launch.internal.task;

import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Launch;
import java.util.List;
import java.util.Set;

/** A launch's arguments for torchrun, split into torchrun's own options and what each worker runs. */
public record TorchrunArguments(List<String> options, List<String> worker) {
    private static final Set<String> FLAGS = Set.of("--module", "--no-python", "--virtual-local-rank");

    /** A second value would override the script's. Each node might then train alone, and still succeed. */
    private static final List<String> SET_BY_SCRIPT =
            List.of("--nnodes", "--nproc-per-node", "--node-rank", "--master-addr", "--master-port", "--standalone");

    public static TorchrunArguments of(Launch launch) {
        List<String> words = launch.command();
        List<String> options =
                words.stream().takeWhile(word -> word.startsWith("-")).toList();
        return new TorchrunArguments(options, words.subList(options.size(), words.size()));
    }

    public void check(boolean usesMps) {
        for (String option : options) {
            String name = name(option);
            // torchrun accepts any prefix of an option's name.
            boolean setByScript = SET_BY_SCRIPT.stream().anyMatch(ours -> ours.startsWith(name));
            boolean wellFormed = FLAGS.contains(name) != option.contains("=");
            require(!setByScript, name, "must leave the shape of the job (nodes, ranks, rendezvous) to the launch");
            require(!name.equals("--run-path"), name, "must let each worker be a program of its own");
            require(wellFormed, name, "must be --name=value, or just -m, --no-python or --virtual-local-rank");
            require(!usesMps || !name.equals("--virtual-local-rank"), name, "must leave the choice of GPUs to mps");
        }
        require(!has("--module") || !has("--no-python"), "-m", "cannot be set with --no-python");
        Require.that(!worker.isEmpty(), "torchrun", options, "must name a script after its options");
    }

    /** The options that still go to torchrun when the script, and not torchrun, starts each worker's Python. */
    public List<String> agentOptions() {
        return options.stream()
                .filter(option -> !name(option).matches("--module|--no-python"))
                .toList();
    }

    /** The options that torchrun would give to Python. Empty if the worker is not Python. */
    public List<String> pythonOptions() {
        return has("--no-python") ? List.of() : has("--module") ? List.of("-u", "-m") : List.of("-u");
    }

    /** The c10d rendezvous ignores the master's address, and without an endpoint each agent would wait at localhost. */
    public boolean needsEndpoint() {
        return lastValue("--rdzv-backend").equals("c10d")
                && lastValue("--rdzv-endpoint").isEmpty();
    }

    private String lastValue(String fullName) {
        return options.stream()
                .filter(option -> fullName.startsWith(name(option)))
                .map(option -> option.substring(option.indexOf('=') + 1))
                .reduce("", (first, second) -> second);
    }

    private boolean has(String flag) {
        return options.stream().map(TorchrunArguments::name).anyMatch(flag::equals);
    }

    private static String name(String option) {
        return option.equals("-m") ? "--module" : option.split("=", 2)[0].replace('_', '-');
    }

    private static void require(boolean holds, String option, String rule) {
        Require.that(holds, "an option of torchrun", option, rule);
    }
}
