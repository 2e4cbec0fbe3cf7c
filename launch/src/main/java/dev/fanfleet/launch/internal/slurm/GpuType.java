package dev.fanfleet.launch.internal.slurm;

import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.internal.task.RankLayout;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The site's spelling of a launch's GPU model or MIG profile. The script has it in lower case, and Slurm compares types
 * exactly. If no single type fits, the script's stays, since a site may translate it when the job is submitted.
 *
 * @param options for sbatch, to override the script's type
 * @param advice what to add to a refusal
 */
public record GpuType(List<String> options, String advice) {
    private static final Logger log = LoggerFactory.getLogger(GpuType.class);
    private static final GpuType AS_IN_SCRIPT = new GpuType(List.of(), "");
    private static final Pattern TYPE = Pattern.compile("(?m)(?:^|,)gpu:(?!no_consume:)([\\w.+-]+):");

    /** Asks sinfo, unless the launch names no type or gives the site's own. */
    public static GpuType lookUp(SlurmClient client, Launch launch) {
        Optional<DeviceSelector> devices = RankLayout.devicesPerNode(launch);
        Optional<String> named =
                devices.flatMap(selector -> selector.migProfile().or(selector::model));
        if (named.isEmpty() || launch.slurm().deviceResource().isPresent()) {
            return AS_IN_SCRIPT;
        }
        String wanted = named.get().toLowerCase(Locale.ROOT);
        List<String> types = TYPE.matcher(client.genericResources(launch.slurm()))
                .results()
                .map(match -> match.group(1))
                .distinct()
                .sorted()
                .toList();
        if (types.isEmpty() || types.contains(wanted)) {
            return AS_IN_SCRIPT;
        }
        // A MIG slice's type usually starts with the card's name, as in a100_3g.20gb.
        String prefix = devices.flatMap(DeviceSelector::migProfile).isPresent() ? "(.*[_-])?" : "";
        List<String> fitting = types.stream()
                .filter(type -> type.matches("(?i)" + prefix + Pattern.quote(wanted)))
                .toList();
        if (fitting.size() == 1) {
            List<String> options = SbatchDirectives.gpuOptions(launch, fitting.get(0) + ":");
            return new GpuType(options.stream().map(option -> "--" + option).toList(), "");
        }
        String advice = (fitting.isEmpty() ? "None" : "More than one") + " of the site's GPU types is " + named.get()
                + ". They are " + String.join(", ", types) + ". Give one to deviceResource, as in gpu:"
                + (fitting.isEmpty() ? types : fitting).get(0);
        log.warn("{}: {}", launch.name(), advice);
        return new GpuType(List.of(), ". " + advice);
    }
}
