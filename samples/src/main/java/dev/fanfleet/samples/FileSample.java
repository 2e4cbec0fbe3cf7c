package dev.fanfleet.samples;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Listener;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Ssh;
import dev.fanfleet.json.FanfleetModule;
import dev.fanfleet.json.Json;
import dev.fanfleet.json.OciJson;
import dev.fanfleet.launch.LocalLauncher;
import dev.fanfleet.launch.Slurm;
import dev.fanfleet.launch.run.Run;
import dev.fanfleet.launch.run.RunResult;
import dev.fanfleet.launch.run.Runner;
import dev.fanfleet.oci.storage.OciStorage;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Plans, runs, resumes or cancels a run that a YAML or JSON file describes. */
public final class FileSample {
    private static final List<String> ACTIONS = List.of("--run", "--restart", "--status", "--cancel");
    private static final Set<String> SWITCHES =
            Set.of("--run", "--restart", "--status", "--cancel", "--local", "--json");
    private static final String USAGE = """
            Usage: samples/run file RUN.yaml [ACTION] [options]
                   samples/run file --schema

            Prints the plan of the run in the file. Changes nothing without an action:

              --run                start the run or carry it on, and wait for its end
              --restart            the same, but a run that failed or was cancelled starts again
              --status             print what its record says
              --cancel             end its job and release its datasets

              --login HOST         reach Slurm by SSH (default: its commands are on this machine)
              --local              run on this machine, without Slurm
              --json               print the plan, status or result as JSON

            For a run with datasets:
              --config FILE        the OCI configuration file (default: ~/.oci/config)
              --profile NAME       its profile (default: DEFAULT)
              --endpoint URL       another address for the API, such as a simulator's
              --ssh-user USER      a user on the nodes with sudo and no password (default: opc)

            Paths in upload and download start from the current directory. The exit code is 3 for a run that ended without
            success, 2 for a mistake in the input, and 1 for another error, after which --run carries on.
            docs/json.md describes the file, and samples/count.yaml is an example.""";

    private FileSample() {}

    public static void main(String[] args) {
        System.exit(run(List.of(args), System.out, System.err));
    }

    static int run(List<String> args, PrintStream out, PrintStream err) {
        if (args.contains("--help") || args.equals(List.of("--schema"))) {
            out.println(args.contains("--help") ? USAGE : Json.schema(Run.class));
            return 0;
        }
        return Options.exitCode("file", err, () -> {
            if (args.isEmpty() || args.get(0).startsWith("--")) {
                throw new InvalidValueException("The run's file must come first.");
            }
            Options options = new Options(args.subList(1, args.size()), SWITCHES, Set.of("--login"));
            if (ACTIONS.stream().filter(options::has).count() > 1
                    || (options.has("--local") && options.has("--login"))) {
                throw new InvalidValueException("Give at most one action, and at most one of --local and --login.");
            }
            return open(Path.of(args.get(0)), options, out, Listener.printing(err));
        });
    }

    private static int open(Path file, Options options, PrintStream out, Listener listener) {
        ObjectMapper yaml = new YAMLMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
        try {
            byte[] content = Files.readAllBytes(file);
            if (!hasDatasets(content)) {
                return launch(read(yaml.copy().registerModule(new FanfleetModule()), content), options, out, listener);
            }
            try (OciStorage oci = options.storage()
                    .nodeShells(options::nodeShell)
                    .listener(listener)
                    .build()) {
                return launch(read(yaml.copy().registerModule(OciJson.module(oci)), content), options, out, listener);
            }
        } catch (JsonProcessingException e) {
            throw e.getCause() instanceof FanfleetException ours
                    ? ours
                    : new InvalidValueException(file + ": " + e.getOriginalMessage());
        } catch (IOException e) {
            throw new InvalidValueException("Cannot read " + file + ": " + e);
        }
    }

    /** A syntax error is left for {@link #read}, whose message does not quote the file. */
    private static boolean hasDatasets(byte[] content) throws IOException {
        try {
            return !new YAMLMapper().readTree(content).path("datasets").isEmpty();
        } catch (JsonProcessingException e) {
            return false;
        }
    }

    private static Run read(ObjectMapper yaml, byte[] content) throws IOException {
        return Optional.ofNullable(yaml.readValue(content, Run.class))
                .orElseThrow(() -> new InvalidValueException("The file is empty."));
    }

    private static int launch(Run run, Options options, PrintStream out, Listener listener) {
        if (options.has("--local")) {
            try (LocalLauncher local = LocalLauncher.onThisHost()) {
                return act(Runner.builder(local).listener(listener).build(), run, options, out);
            }
        }
        try (Shell login = options.find("--login")
                .map(host -> Ssh.builder().host(host).build().open())
                .orElseGet(Shell::local)) {
            return act(Runner.builder(Slurm.on(login)).listener(listener).build(), run, options, out);
        }
    }

    private static int act(Runner runner, Run run, Options options, PrintStream out) {
        String action = ACTIONS.stream().filter(options::has).findAny().orElse("");
        Object outcome = switch (action) {
            case "--run" -> runner.run(run);
            case "--restart" -> runner.restart(run);
            case "--cancel" -> runner.cancel(run);
            case "--status" ->
                runner.status(run)
                        .orElseThrow(() -> new FanfleetException("Run " + run.name() + " has not been started."));
            default -> runner.plan(run);
        };
        out.println(options.has("--json") ? Json.write(outcome) : outcome);
        return outcome instanceof RunResult result && !result.succeeded() && !action.equals("--cancel") ? 3 : 0;
    }
}
