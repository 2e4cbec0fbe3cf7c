package dev.fanfleet.launch.preflight.internal.job;

import dev.fanfleet.launch.HostList;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The GPUs that a step on one node must ask for. A step inherits its job's request, and no single node can meet a request
 * for the whole job's total.
 *
 * @param byNode the GPUs of each node; empty unless the job asked for a total
 */
record StepGpus(Map<String, Integer> byNode) {
    private static final Pattern TOTAL = Pattern.compile("(?m)^\\s+TresPerJob=\\S*\\bgpu\\b");
    private static final Pattern SHARE = Pattern.compile("(?m)^\\s+Nodes=(\\S+) .*\\bGRES=(\\S*)");
    private static final Pattern GPUS = Pattern.compile("(?:^|,)gpu(?::[^:,]+)??:(\\d{1,6})\\(");

    /** Reads {@code scontrol --details show job}, which for an array's id also prints the other elements. */
    static StepGpus read(String jobId, String details) {
        Map<String, Integer> byNode = new HashMap<>();
        Pattern.compile("(?m)^JobId=")
                .splitAsStream(details)
                .filter(job -> job.startsWith(jobId + " ") && TOTAL.matcher(job).find())
                .flatMap(job -> SHARE.matcher(job).results())
                .forEach(share -> {
                    int gpus = GPUS.matcher(share.group(2))
                            .results()
                            .mapToInt(type -> Integer.parseInt(type.group(1)))
                            .sum();
                    HostList.expand(share.group(1)).forEach(node -> byNode.put(node, gpus));
                });
        return new StepGpus(byNode);
    }
}
