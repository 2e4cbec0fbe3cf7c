package dev.fanfleet.accelerators.internal.profile;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Variables as Docker and Apptainer both take them. */
public final class ContainerArguments {
    private ContainerArguments() {}

    public static List<String> of(List<String> options, Map<String, String> variables) {
        List<String> arguments = new ArrayList<>(options);
        variables.forEach((name, value) -> Collections.addAll(arguments, "--env", name + "=" + value));
        return List.copyOf(arguments);
    }
}
