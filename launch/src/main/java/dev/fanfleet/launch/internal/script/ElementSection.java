package dev.fanfleet.launch.internal.script;

import dev.fanfleet.launch.ArrayElement;
import dev.fanfleet.launch.Launch;
import java.util.ArrayList;
import java.util.List;

/**
 * Gives each element of an array its own variables and arguments. The arguments reach {@code ff_task} as quoted text,
 * because srun would take a lone colon among its own arguments for the start of another job.
 */
final class ElementSection {
    private ElementSection() {}

    static List<String> render(Launch launch) {
        List<ArrayElement> elements = launch.slurm().elements();
        if (elements.isEmpty()) {
            return List.of();
        }
        List<String> arguments = arguments(launch);
        List<String> lines = new ArrayList<>(List.of("case $SLURM_ARRAY_TASK_ID in"));
        for (int index = 0; index < elements.size(); index++) {
            List<String> statements = new ArrayList<>(List.of("ff_arguments=" + Bash.quote(arguments.get(index))));
            statements.addAll(Bash.assignments("export ", elements.get(index).environment()));
            lines.add("  " + index + ") " + String.join("; ", statements) + " ;;");
        }
        lines.addAll(List.of("  *) ff_fail 1 'has an array index that the launch has no element for' ;;", "esac"));
        return lines;
    }

    /** Each element's arguments, as bash text. */
    static List<String> arguments(Launch launch) {
        return launch.slurm().elements().stream()
                .map(ArrayElement::arguments)
                .map(words -> launch.usesTorchrun() ? TaskCommandLine.forWorker(words) : Bash.join(words))
                .toList();
    }
}
