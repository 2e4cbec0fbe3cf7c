package dev.fanfleet.launch.preflight.internal.probe;

import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Inspection;
import java.util.function.Consumer;

/** A check built from a name, a description of what passes, and a function. */
public record NamedCheck(String name, String wanted, Consumer<Inspection> body) implements Check {
    public NamedCheck {
        Require.line("name", name);
        Require.line("wanted", wanted);
    }

    @Override
    public void inspect(Inspection inspection) {
        body.accept(inspection);
    }

    @Override
    public String toString() {
        return name + ": " + wanted;
    }
}
