package dev.fanfleet.launch.internal.script;

import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Launch;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** A launch's arguments for torchrun, split into the agent's options and what each worker runs. */
public record TorchrunArguments(List<String> options, List<String> worker) {
    private static final Set<String> FLAGS = Set.of("--module", "--no-python", "--virtual-local-rank");

    /** The last of two options wins, and nodes that each formed a world of their own would succeed. */
    private static final List<String> OURS =
            List.of("--nnodes", "--nproc-per-node", "--node-rank", "--master-addr", "--master-port", "--standalone");

    static TorchrunArguments of(Launch launch) {
        List<String> words = launch.command();
        List<String> options =
                words.stream().takeWhile(word -> word.startsWith("-")).toList();
        return new TorchrunArguments(options, words.subList(options.size(), words.size()));
    }

    public static void check(Launch launch) {
        TorchrunArguments torchrun = of(launch);
        for (String option : torchrun.options) {
            String name = name(option);
            // torchrun takes any start of an option's name for the whole.
            require(OURS.stream().noneMatch(ours -> ours.startsWith(name)), name, "must leave the shape to the launch");
            require(!name.equals("--run-path"), name, "must let each worker be a program of its own");
            require(
                    FLAGS.contains(name) != option.contains("="),
                    name,
                    "must be --name=value, or just -m, --no-python or --virtual-local-rank");
            require(
                    launch.mps().isEmpty() || !name.equals("--virtual-local-rank"),
                    name,
                    "must leave the choice of GPUs to mps");
        }
        require(!torchrun.has("--module") || !torchrun.has("--no-python"), "-m", "cannot be set with --no-python");
        Require.that(!torchrun.worker.isEmpty(), "torchrun", torchrun.options, "must name a script after its options");
    }

    /** The words after the rendezvous. Each worker starts in {@code ff_worker}, which adds the agent's Python. */
    List<String> words() {
        List<String> words = new ArrayList<>();
        options.stream()
                .filter(option -> !Set.of("--module", "--no-python").contains(name(option)))
                .forEach(option -> words.add(Bash.quote(option)));
        words.add("--no_python bash -c \"$(ff_worker_script)\" worker");
        if (!has("--no-python")) {
            words.add(has("--module") ? "-u -m" : "-u");
        }
        // torchrun reads a worker's arguments as templates, in which two dollars stand for one.
        worker.forEach(word -> words.add(Bash.quote(word.replace("$", "$$"))));
        return words;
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
