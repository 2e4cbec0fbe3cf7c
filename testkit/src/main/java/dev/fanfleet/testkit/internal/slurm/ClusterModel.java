package dev.fanfleet.testkit.internal.slurm;

import dev.fanfleet.core.internal.value.Require;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The nodes and the queue. A job takes whole nodes, and starts as soon as enough are free. Callers hold this object's lock. */
public final class ClusterModel {
    private static final Pattern DEPENDENCY = Pattern.compile("after(ok|notok|any)((?::[\\d_]+)+)");

    final List<String> nodes;
    final Set<String> down = new HashSet<>();

    /** The jobs that squeue knows. */
    final List<JobModel> queue = new ArrayList<>();

    private final List<JobModel> submitted = new ArrayList<>();
    private int lastNumber;

    public ClusterModel(int nodeCount) {
        this.nodes = IntStream.rangeClosed(1, nodeCount)
                .mapToObj(number -> "node" + number)
                .toList();
    }

    public List<JobModel> submitted() {
        return List.copyOf(submitted);
    }

    /** Refuses a request that could never be met. */
    void check(JobRequest request) {
        List<String> excluded = request.nodes("--exclude");
        if (!nodes.containsAll(excluded) || !nodes.containsAll(request.nodes("--nodelist"))) {
            throw new Refusal("Batch job submission failed: Invalid node name specified");
        }
        if (nodes.stream().filter(node -> !excluded.contains(node)).count() < request.nodeCount()) {
            throw new Refusal("Batch job submission failed: Requested node configuration is not available");
        }
        for (String condition : request.dependencies()) {
            if (!DEPENDENCY.matcher(condition).matches()) {
                throw Refusal.unsupported("the dependency " + condition);
            }
        }
        if (request.option("--clusters").isPresent()) {
            throw Refusal.unsupported("--clusters");
        }
    }

    String submit(JobRequest request) {
        check(request);
        String number = Integer.toString(++lastNumber);
        List<String> ids =
                request.indices().stream().map(index -> number + "_" + index).toList();
        for (String id : ids.isEmpty() ? List.of(number) : ids) {
            JobModel job = new JobModel(request, number, id);
            queue.add(job);
            submitted.add(job);
        }
        return number;
    }

    List<JobModel> find(String id) {
        return queue.stream().filter(job -> job.isPartOf(id)).toList();
    }

    public void failNode(String node) {
        Require.that(nodes.contains(node), "node", node, "must be one of node1 to node" + nodes.size());
        down.add(node);
        queue.stream()
                .filter(job -> job.isRunning() && job.hosts.contains(node))
                .forEach(job -> job.loseNode(node));
    }

    public void forgetEndedJobs() {
        queue.removeIf(JobModel::hasEnded);
    }

    /** Finds a job whose tasks are due to start, and starts them. */
    public Optional<JobModel> startTasks() {
        schedule();
        for (JobModel job : queue) {
            if (job.startTasks()) {
                return Optional.of(job);
            }
        }
        return Optional.empty();
    }

    /** Starts each pending job that can start, in the order of submission. */
    void schedule() {
        Set<String> free = new LinkedHashSet<>(nodes);
        free.removeAll(down);
        Map<String, Integer> running = new HashMap<>();
        queue.stream().filter(JobModel::isRunning).forEach(job -> {
            job.hosts.forEach(free::remove);
            running.merge(job.number, 1, Integer::sum);
        });
        for (JobModel job : queue.stream().filter(JobModel::isPending).toList()) {
            List<String> hosts = choose(job.request, free);
            job.reason =
                    obstacle(job, running.getOrDefault(job.number, 0)).orElse(hosts.isEmpty() ? "Resources" : "None");
            if (job.reason.equals("DependencyNeverSatisfied")) {
                job.cancel(job.reason);
            } else if (job.reason.equals("None")) {
                job.start(hosts);
                hosts.forEach(free::remove);
                running.merge(job.number, 1, Integer::sum);
            }
        }
    }

    private Optional<String> obstacle(JobModel job, int runningElements) {
        for (String condition : job.request.dependencies()) {
            List<String> words = List.of(condition.split(":", -1));
            List<JobModel> earlier =
                    words.stream().skip(1).flatMap(id -> find(id).stream()).toList();
            if (!earlier.stream().allMatch(JobModel::hasEnded)) {
                return Optional.of("Dependency");
            }
            boolean ok = earlier.stream().allMatch(other -> other.state.equals("COMPLETED"));
            if (!earlier.isEmpty() && words.get(0).equals(ok ? "afternotok" : "afterok")) {
                return Optional.of("DependencyNeverSatisfied");
            }
        }
        if (job.held) {
            return Optional.of("JobHeldUser");
        }
        return runningElements < job.request.mostRunning() ? Optional.empty() : Optional.of("JobArrayTaskLimit");
    }

    /** Empty if too few are free. */
    private static List<String> choose(JobRequest request, Set<String> free) {
        List<String> required = request.nodes("--nodelist");
        List<String> excluded = request.nodes("--exclude");
        List<String> chosen = Stream.concat(required.stream(), free.stream().filter(node -> !excluded.contains(node)))
                .distinct()
                .limit(request.nodeCount())
                .toList();
        return chosen.size() == request.nodeCount() && free.containsAll(chosen) ? chosen : List.of();
    }
}
