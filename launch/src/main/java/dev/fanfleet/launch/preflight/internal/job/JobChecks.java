package dev.fanfleet.launch.preflight.internal.job;

import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.text.ShellWords;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.Container;
import dev.fanfleet.launch.Mpi;
import dev.fanfleet.launch.internal.script.Bash;
import dev.fanfleet.launch.internal.script.HostPath;
import dev.fanfleet.launch.internal.script.JobSetupSection;
import dev.fanfleet.launch.internal.script.ModuleLoad;
import dev.fanfleet.launch.internal.task.WorkingDirectory;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Probe;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.internal.probe.NamedCheck;
import dev.fanfleet.launch.preflight.internal.probe.ProbeScript;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Checks that run as the job would: in its directory, with its PATH and its modules. An empty value means "not set".
 */
public record JobChecks(String directory, String path, List<String> modules) {
    public static final JobChecks BARE = new JobChecks("", "", List.of());

    private static final ProbeScript SCRIPT = new ProbeScript(JobChecks.class, "job.sh");
    private static final String MODULE_COMMAND = Bash.fragment(JobSetupSection.class, "modules.sh");
    private static final Pattern PLUGIN = Pattern.compile("[a-z][a-z0-9_]*");
    private static final Set<String> PROSE =
            Set.of("srun", "plugin", "types", "are", "specific", "versions", "available");

    public JobChecks {
        ModuleLoad.check(modules);
    }

    public Check modulesLoad() {
        Require.that(!modules.isEmpty(), "modules", modules, "must not be empty");
        return ProbeScript.check(
                "modules",
                String.join(", ", modules),
                call("modules", List.of()),
                fields -> fields.has("unloaded")
                        ? Verdict.fail(MessageText.lastLines(String.join("\n", fields.all("unloaded"))))
                                .withAdvice("See what \"module avail\" offers.")
                        : Verdict.pass("all load"));
    }

    public Check program(String program) {
        return ProbeScript.check(
                "program",
                MessageText.quoted(program),
                call("program", List.of(program)),
                fields ->
                        fields.has("missing") ? Verdict.fail("not found, or not executable") : Verdict.pass("present"));
    }

    public Check mpiPlugin(Mpi mpi) {
        return ProbeScript.check("Slurm MPI plugin", mpi.plugin(), call("mpi_plugins", List.of()), fields -> {
            if (fields.has("missing")) {
                return Verdict.fail("no srun");
            }
            Set<String> offered = new TreeSet<>();
            PLUGIN.matcher(fields.get("plugins")).results().forEach(word -> offered.add(word.group()));
            offered.removeAll(PROSE);
            return offered.contains(mpi.plugin())
                    ? Verdict.pass(mpi.plugin())
                    : Verdict.fail("only " + String.join(", ", offered))
                            .withAdvice("Choose one of those, or install a Slurm that was built with " + mpi.plugin()
                                    + ".");
        });
    }

    public Check container(Container container) {
        String runtime = container.kind().name().toLowerCase(Locale.ROOT);
        String image = container.image();
        boolean docker = container.kind() == Container.Kind.DOCKER;
        String file =
                image.startsWith("~/") ? image : HostPath.ofImage(container).rest();
        boolean remote =
                container.kind() == Container.Kind.PYXIS ? !file.matches("(~/|[./]).*") : image.contains("://");
        List<String> arguments = new ArrayList<>(List.of(runtime, image));
        if (!docker && !remote) {
            arguments.add(file);
        }
        Map<Boolean, List<String>> sources = container.binds().stream()
                .map(bind -> bind.split(":", 2)[0])
                .collect(Collectors.partitioningBy(source -> source.startsWith("$")));
        arguments.addAll(sources.getOrDefault(false, List.of()));
        String unchecked = String.join(", ", sources.getOrDefault(true, List.of()));
        return ProbeScript.check("container", runtime + " with " + image, call("container", arguments), fields -> {
            if (fields.has("missing") || fields.has("broken")) {
                return Verdict.fail(fields.find("broken").orElseGet(() -> "no " + fields.get("missing")))
                        .withAdvice("Install or start the runtime, or name the module that provides it.");
            }
            if (fields.has("unreadable")) {
                return Verdict.fail("cannot read " + String.join(", ", fields.all("unreadable")))
                        .withAdvice("Put the image and the sources of its binds where every host can read them.");
            }
            if (fields.has("unpulled")) {
                return Verdict.fail("the image is not on the host")
                        .withRemedy("docker pull " + ShellWords.quote(image));
            }
            return remote && !docker
                    ? Verdict.warn("the runtime is present, but the image is in a registry, which was not contacted")
                            .withAdvice("Pull the image to a shared file first, or every node will pull it.")
                    : Verdict.pass(unchecked.isEmpty() ? "present" : "present, but only the job knows " + unchecked);
        });
    }

    /**
     * Checks the deepest part of the directory that exists on any host, because a launcher creates the missing parts.
     */
    static Check ofWorkingDirectory(String directory, Function<String, Check> check) {
        // The check takes only an absolute path, which the probe below finds.
        String named = WorkingDirectory.isUnderHome(directory) ? "/" + directory : directory;
        Check whole = check.apply(named);
        return new NamedCheck(
                whole.name().replace(named, directory),
                whole.wanted().replace(named, directory),
                inspection -> inspection.probe(SCRIPT.call("nearest_directory", directory)).values().stream()
                        .max(Comparator.comparingInt(String::length))
                        .ifPresent(existing -> check.apply(existing).inspect(inspection)));
    }

    private Probe call(String function, List<String> arguments) {
        List<String> loads = modules.stream()
                .flatMap(module -> Stream.of(module, ModuleLoad.statement(module)))
                .toList();
        return SCRIPT.call(function, directory, path, MODULE_COMMAND, loads, "--", arguments);
    }
}
