package dev.fanfleet.launch.preflight;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.text.ShellWords;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * This machine under another name, with real Bash but a {@code PATH} of plain tools and stubs alone. So no test can
 * reach a real Slurm, sudo, package manager or device tool. All that the stubs print is synthetic.
 */
final class StubHost implements Shell {
    private static final List<String> TOOLS = List.of(
            "awk", "bash", "cat", "chmod", "chown", "date", "env", "find", "grep", "head", "id", "mkdir", "mktemp",
            "rm", "sed", "sh", "sleep", "stat", "tail", "test", "timeout", "touch", "uname");

    final AtomicInteger roundTrips = new AtomicInteger();
    private final String name;
    private final Path home;
    private final Map<String, String> environment = new HashMap<>();
    private UnaryOperator<String> rewriting = UnaryOperator.identity();

    StubHost(Path parent, String name) {
        this.name = name;
        this.home = parent.resolve(name);
        environment.put("PATH", home.resolve("bin").toString());
        environment.put("HOME", home.toString());
        TOOLS.forEach(this::withReal);
        owning("/sys/bus");
        owning("/sys/class");
    }

    static Report run(Check check, Shell... hosts) {
        return Preflight.builder().addChecks(check).build().run(List.of(hosts));
    }

    /** The check's findings, host by host. */
    static List<Finding> findings(Check check, Shell... hosts) {
        return run(check, hosts).findings().stream().skip(hosts.length).toList();
    }

    /** The status and what was found, host by host. */
    static List<String> results(Check check, Shell... hosts) {
        return findings(check, hosts).stream().map(StubHost::result).toList();
    }

    static String result(Finding finding) {
        return finding.status() + ": " + finding.found();
    }

    Finding finding(Check check) {
        return findings(check, this).get(0);
    }

    String result(Check check) {
        return result(finding(check));
    }

    StubHost withReal(String tool) {
        Path real = Stream.of("/usr/bin", "/bin")
                .map(directory -> Path.of(directory, tool))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow();
        return with(tool, "exec " + real + " \"$@\"");
    }

    StubHost with(String program, String script) {
        Path file = write("bin/" + program, "#!/bin/sh\n" + script + "\n");
        assertThat(file.toFile().setExecutable(true)).isTrue();
        return this;
    }

    StubHost printing(String program, String output) {
        return with(program, "printf '%s\\n' " + ShellWords.quote(output));
    }

    StubHost withGpus(int count, String driver, String computeMode, String capability) {
        return with("nvidia-smi", nvidiaSmi(count, driver, computeMode, capability));
    }

    /** Without a capability, it rejects that field as an old tool does. */
    static String nvidiaSmi(int count, String driver, String computeMode, String capability) {
        String rows = IntStream.range(0, count)
                .mapToObj(i -> String.format(
                        Locale.ROOT,
                        "echo '%1$d, GPU-00000000-0000-0000-0000-%1$012d, 00000000:1%1$d:00.0, %2$s, %3$s, %4$s'\n",
                        i,
                        driver,
                        computeMode,
                        capability.isEmpty() ? "[N/A]" : capability))
                .collect(Collectors.joining());
        String rejection =
                "case $1 in *compute_cap*) echo 'Field \"compute_cap\" is not a valid field to query.'; exit 2;; esac\n";
        return (capability.isEmpty() ? rejection : "")
                + "case $1 in -L | *fabric*) exit;; esac\n"
                + "echo index, uuid, pci.bus_id, driver_version, compute_mode, compute_cap\n"
                + rows + "exit ${SMI_EXIT:-0}";
    }

    StubHost withVariable(String variable, String value) {
        environment.put(variable, value);
        return this;
    }

    /** Redirects an absolute path in the probes to this host's own directory. */
    StubHost owning(String path) {
        UnaryOperator<String> earlier = rewriting;
        rewriting = text -> earlier.apply(text).replace(path, home + path);
        return this;
    }

    StubHost withFile(String path, String content) {
        write(path.substring(1), content);
        return this;
    }

    Path path(String relative) {
        return home.resolve(relative);
    }

    /** Runs a report's remedies, with the same paths redirected as in the probes. */
    CommandResult mend(Report report) {
        return run(Command.builder("sh").input(report.remedyScript(name)).build());
    }

    private Path write(String relative, String content) {
        try {
            Path file = home.resolve(relative);
            Files.createDirectories(file.getParent());
            return Files.writeString(file, content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public CommandResult run(Command command) {
        roundTrips.incrementAndGet();
        try (InputStream input = command.input().get()) {
            String text = rewriting.apply(new String(input.readAllBytes(), StandardCharsets.UTF_8));
            return Shell.local()
                    .run(command.toBuilder()
                            .input(text)
                            .putEnvironment(environment)
                            .removeEnvironment("SLURM_JOB_ID", "CUDA_VISIBLE_DEVICES", "BASH_ENV", "MODULESHOME")
                            .build());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public String name() {
        return name;
    }
}
