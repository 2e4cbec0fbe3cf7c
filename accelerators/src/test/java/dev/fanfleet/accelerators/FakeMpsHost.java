package dev.fanfleet.accelerators;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** This machine with a stand-in for nvidia-cuda-mps-control. Directories are real; daemons are entries in a map. */
final class FakeMpsHost implements Shell {
    /** The environment of each running daemon, by pipe directory. */
    final Map<String, Map<String, String>> daemons = new TreeMap<>();

    final List<String> settings = new ArrayList<>();
    int room = Integer.MAX_VALUE;
    boolean diesAtOnce;
    boolean ignoresQuit;
    String answerToSettings = "";

    @Override
    public CommandResult run(Command command) {
        if (!command.program().equals("nvidia-cuda-mps-control")) {
            return Shell.local().run(command);
        }
        String pipe = command.environment().get("CUDA_MPS_PIPE_DIRECTORY");
        if (command.arguments().equals(List.of("-d"))) {
            if (daemons.size() >= room || !Files.isDirectory(Path.of(pipe))) {
                return CommandResult.of(1, "", "out of order");
            }
            if (!diesAtOnce) {
                daemons.put(pipe, command.environment());
            }
            return CommandResult.of(0, "", "");
        }
        if (!daemons.containsKey(pipe)) {
            return CommandResult.of(1, "", "Cannot find MPS control daemon process");
        }
        String line = Shell.local()
                .run(Command.builder("cat").input(command.input()).build())
                .stdout()
                .strip();
        if (line.equals("quit") && !ignoresQuit) {
            daemons.remove(pipe);
        } else if (line.startsWith("set_")) {
            settings.add(line);
            return CommandResult.of(0, answerToSettings, "");
        }
        return CommandResult.of(0, line.startsWith("get_") ? "100.0\n" : "", "");
    }
}
