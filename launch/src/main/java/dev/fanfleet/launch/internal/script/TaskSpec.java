package dev.fanfleet.launch.internal.script;

import java.util.List;

/**
 * What a launcher tells its tasks, as bash that each task evaluates for itself.
 *
 * @param ranks lines that export the rank variables
 * @param devices how many devices a node has; 0 for none
 * @param granted lines that set {@code ff_granted} to the node's CUDA identifiers or Gaudi modules
 * @param indices a word for the same devices' indices on the host
 * @param signalsReachCommand whether a signal to the task reaches its command without being passed on
 */
public record TaskSpec(
        List<String> ranks, int devices, List<String> granted, String indices, boolean signalsReachCommand) {}
