package dev.fanfleet.testkit;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.CommandTimeoutException;
import dev.fanfleet.core.Shell;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A {@link Shell} that runs nothing: it answers from rules and records what it was asked.
 *
 * <p>A rule applies to a command whose program and arguments, joined by spaces, contain the rule's text. The rule
 * added last wins. A command that no rule covers gets exit code 127, as a program that is not installed would.
 * Thread-safe.
 */
public final class ScriptedShell implements Shell {
    private final String name;
    private final Deque<Map.Entry<String, Shell>> rules = new ConcurrentLinkedDeque<>();
    private final List<Command> commands = new CopyOnWriteArrayList<>();

    private ScriptedShell(String name) {
        this.name = name;
    }

    /** A shell without rules, for a host of this name. */
    public static ScriptedShell named(String name) {
        return new ScriptedShell(name);
    }

    /** Answers commands that contain {@code text} with this output and exit code 0. */
    public ScriptedShell on(String text, String stdout) {
        return on(text, CommandResult.of(0, stdout, ""));
    }

    /** Answers commands that contain {@code text} with this result. */
    public ScriptedShell on(String text, CommandResult result) {
        return on(text, command -> result);
    }

    /** Hands commands that contain {@code text} to {@code answer}, a lambda that may keep state or throw. */
    public ScriptedShell on(String text, Shell answer) {
        rules.addFirst(Map.entry(text, answer));
        return this;
    }

    /** Makes commands that contain {@code text} throw {@link CommandTimeoutException}, without the wait. */
    public ScriptedShell hangOn(String text) {
        return on(text, command -> {
            throw new CommandTimeoutException(name, command);
        });
    }

    /** The commands so far, oldest first. */
    public List<Command> commands() {
        return List.copyOf(commands);
    }

    @Override
    public CommandResult run(Command command) {
        commands.add(command);
        String line = command.program() + " " + String.join(" ", command.arguments());
        return rules.stream()
                .filter(rule -> line.contains(rule.getKey()))
                .findFirst()
                .map(rule -> rule.getValue().run(command))
                .orElseGet(() -> CommandResult.of(127, "", command.program() + ": not found\n"));
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public String toString() {
        return name;
    }
}
