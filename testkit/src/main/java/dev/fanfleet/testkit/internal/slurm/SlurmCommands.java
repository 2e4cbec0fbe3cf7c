package dev.fanfleet.testkit.internal.slurm;

import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.internal.text.MessageText;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Answers Slurm's commands, in the forms that Fanfleet uses. Any other form fails, and says so. Callers hold the cluster's lock. */
public record SlurmCommands(ClusterModel cluster) {
    /** Those that have no answer are here so that a real one is never reached. */
    public static final List<String> PROGRAMS =
            List.of("sbatch", "squeue", "sinfo", "scancel", "scontrol", "sacct", "sacctmgr", "salloc", "srun");

    private static final Pattern SHORT_FIELD = Pattern.compile("%.");

    public CommandResult answer(Call call) {
        try {
            cluster.schedule();
            return CommandResult.of(0, output(call), "");
        } catch (RuntimeException e) {
            return CommandResult.of(
                    1, "", call.program() + ": error: " + (e instanceof Refusal ? e.getMessage() : e) + "\n");
        }
    }

    private String output(Call call) {
        return switch (call.program()) {
            case "sbatch" -> sbatch(JobRequest.of(call));
            case "squeue" ->
                squeue(call.options(
                        "-h", "--noheader", "--all", "--me", "--states", "--jobs", "--name", "--format", "--Format"));
            case "sinfo" -> sinfo(call.options("-h", "--all", "--Node", "--nodes", "--partition", "--format"));
            case "scancel" -> scancel(call.options("--name"), call.operands());
            case "scontrol" -> scontrol(call.arguments());
            case "sacct" -> throw new Refusal("Slurm accounting storage is disabled");
            default -> throw Refusal.unsupported(call.program());
        };
    }

    private String sbatch(JobRequest request) {
        if (request.option("--test-only").isPresent()) {
            cluster.check(request);
            return "The job could start on " + MessageText.count(request.nodeCount(), "node") + "\n";
        }
        return (request.option("--parsable").isPresent() ? "" : "Submitted batch job ") + cluster.submit(request)
                + "\n";
    }

    private String squeue(Map<String, String> options) {
        if (!options.getOrDefault("--states", "all").equals("all")) {
            throw Refusal.unsupported("--states other than all");
        }
        Optional<Set<String>> ids =
                Optional.ofNullable(options.get("--jobs")).map(list -> Set.copyOf(List.of(list.split(",", -1))));
        List<JobModel> jobs = cluster.queue.stream()
                .filter(job -> ids.map(set -> set.contains(job.id) || set.contains(job.number))
                        .orElse(true))
                .toList();
        if (jobs.isEmpty() && ids.filter(set -> set.size() == 1).isPresent()) {
            throw new Refusal("Invalid job id specified");
        }
        return jobs.stream()
                .filter(job -> options.containsKey("--states") || !job.hasEnded())
                .filter(job -> job.request.name().equals(options.getOrDefault("--name", job.request.name())))
                .map(job -> line(options, name -> field(job, name)))
                .collect(Collectors.joining());
    }

    private static String field(JobModel job, String name) {
        String hosts = String.join(",", job.hosts);
        return switch (name) {
            case "%i", "JobArrayID" -> job.id;
            case "%A", "%F" -> job.number;
            case "%j", "Name" -> job.request.name();
            case "%T", "State" -> job.state;
            case "%r", "Reason" -> job.reason;
            case "%N", "NodeList" -> hosts;
            case "%R" -> job.isRunning() ? hosts : "(" + job.reason + ")";
            case "%o", "Command" -> String.join(" ", job.request.words());
            case "exit_code" -> job.exitCode + ":0";
            case "SubmitTime" -> seconds(Optional.of(job.request.time()));
            case "StartTime" -> seconds(job.startTime);
            case "EndTime" -> seconds(job.endTime);
            default -> throw Refusal.unsupported("the field " + name);
        };
    }

    private static String seconds(Optional<Instant> time) {
        return time.map(instant -> Long.toString(instant.getEpochSecond())).orElse("N/A");
    }

    private String sinfo(Map<String, String> options) {
        List<String> nodes =
                Optional.ofNullable(options.get("--nodes")).map(Ranges::nodes).orElse(cluster.nodes);
        return nodes.stream()
                .filter(cluster.nodes::contains)
                .map(node -> line(options, name -> field(node, name)))
                .collect(Collectors.joining());
    }

    private String field(String node, String name) {
        return switch (name) {
            case "%N", "%n", "%o" -> node;
            case "%G" -> "(null)";
            case "%t" -> state(node);
            default -> throw Refusal.unsupported("the field " + name);
        };
    }

    private String state(String node) {
        if (cluster.down.contains(node)) {
            return "down";
        }
        return cluster.queue.stream().anyMatch(job -> job.isRunning() && job.hosts.contains(node)) ? "alloc" : "idle";
    }

    /** Fills in {@code --Format=State:|,Name:} or {@code --format=%T|%j}. */
    private static String line(Map<String, String> options, UnaryOperator<String> field) {
        String columns = options.get("--Format");
        if (columns != null) {
            return Stream.of(columns.split(",", -1))
                    .map(column -> field.apply(column.replaceFirst(":.*", "")) + column.replaceFirst("[^:]*:?", ""))
                    .collect(Collectors.joining("", "", "\n"));
        }
        String format =
                Optional.ofNullable(options.get("--format")).orElseThrow(() -> Refusal.unsupported("a default format"));
        return SHORT_FIELD.matcher(format).replaceAll(found -> Matcher.quoteReplacement(field.apply(found.group())))
                + "\n";
    }

    private String scancel(Map<String, String> options, List<String> ids) {
        cluster.queue.stream()
                .filter(job -> ids.stream().anyMatch(job::isPartOf)
                        || job.request.name().equals(options.get("--name")))
                .forEach(job -> job.cancel("None"));
        return "";
    }

    private String scontrol(List<String> words) {
        if (words.size() != 2 || !words.get(0).matches("u?hold|release")) {
            throw Refusal.unsupported(String.join(" ", words));
        }
        List<JobModel> jobs = cluster.find(words.get(1));
        if (jobs.isEmpty()) {
            throw new Refusal("Invalid job id specified");
        }
        jobs.forEach(job -> job.held = !words.get(0).equals("release"));
        return "";
    }
}
