package dev.fanfleet.oci.storage;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Shell;
import java.util.function.UnaryOperator;

/** A shell whose commands a test may watch or change on their way. */
record ChangedShell(Shell shell, UnaryOperator<Command> change) implements Shell {
    @Override
    public CommandResult run(Command command) {
        return shell.run(change.apply(command));
    }

    @Override
    public void close() {
        shell.close();
    }
}
