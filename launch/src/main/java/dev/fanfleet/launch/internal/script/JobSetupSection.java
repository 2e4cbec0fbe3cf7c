package dev.fanfleet.launch.internal.script;

import dev.fanfleet.launch.Launch;

/** What a job's own shell does once, before it starts the tasks: modules, then the environment, then set-up lines. */
public final class JobSetupSection {
    private JobSetupSection() {}

    /** {@code grace} is bash for the seconds that the launcher leaves between SIGTERM and SIGKILL. */
    public static String render(Launch launch, String grace) {
        StringBuilder script = new StringBuilder();
        if (!launch.modules().isEmpty()) {
            script.append(Bash.fragment(JobSetupSection.class, "modules.sh"));
            launch.modules().forEach(module -> script.append("module load " + Bash.quote(module) + "\n"));
        }
        launch.cpusPerTask().ifPresent(cpus -> script.append("export OMP_NUM_THREADS=" + cpus + "\n"));
        if (launch.mps().filter(mps -> mps.sitePipeDirectory().isEmpty()).isPresent()) {
            script.append("printf -v ff_key %04x%02x $RANDOM $((RANDOM % 256))\n");
            script.append("ff_grace=" + grace + "\nexport ff_key ff_grace\n");
        }
        ReservedVariables.shared(launch)
                .forEach(variable ->
                        script.append("export " + variable.getKey() + "=" + Bash.quote(variable.getValue()) + "\n"));
        launch.setupLines().forEach(line -> script.append(line).append('\n'));
        return script.toString();
    }
}
