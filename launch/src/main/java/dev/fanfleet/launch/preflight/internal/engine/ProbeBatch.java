package dev.fanfleet.launch.preflight.internal.engine;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.text.Resources;
import dev.fanfleet.core.internal.text.ShellWords;
import dev.fanfleet.launch.preflight.Probe;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** All probes of one round for one host, as one command. {@code batch.sh} describes the input and output format. */
record ProbeBatch(List<Probe> probes, Duration probeTimeLimit) {
    private static final String SCRIPT = Resources.text(ProbeBatch.class, "batch.sh");
    private static final Duration TRANSPORT_ALLOWANCE = Duration.ofSeconds(20);
    private static final int FIELDS_PER_PROBE = 3;

    /** The times are from the host's clock, in milliseconds. */
    record Reply(Map<Probe, ProbeResult> answers, long began, long ended) {}

    Command command() {
        String seconds = BigDecimal.valueOf(probeTimeLimit.toMillis(), 3).toPlainString();
        return Command.builder("bash")
                .addArguments("--norc", "-c", SCRIPT, "preflight", seconds)
                .input(probes.stream().map(probe -> text(probe) + '\0').collect(Collectors.joining()))
                .timeLimit(probeTimeLimit.plus(TRANSPORT_ALLOWANCE))
                .outputLimit(Size.mebibytes(64))
                .build();
    }

    static String text(Probe probe) {
        return "set -- " + ShellWords.join(probe.arguments()) + "\n" + probe.script();
    }

    Reply read(CommandResult result) {
        // Whatever a start-up file prints falls into the first field or the last.
        List<String> fields = List.of(result.stdout().split("\0", -1));
        int end = 2 + FIELDS_PER_PROBE * probes.size();
        if (!result.succeeded() || result.truncated() || fields.size() != end + 2) {
            throw new FanfleetException("Cannot run probes, which need Bash: " + result);
        }
        Map<Probe, ProbeResult> answers = new HashMap<>();
        for (int i = 0; i < probes.size(); i++) {
            int at = 2 + FIELDS_PER_PROBE * i;
            answers.put(probes.get(i), answer(fields.get(at), fields.get(at + 1), fields.get(at + 2)));
        }
        return new Reply(answers, millis(fields.get(1)), millis(fields.get(end)));
    }

    private ProbeResult answer(String outcome, String stdout, String stderr) {
        return switch (outcome) {
            case "0" -> new ProbeResult(true, stdout.stripTrailing());
            case "hung" ->
                ProbeResult.failure("the probe did not finish within " + MessageText.duration(probeTimeLimit));
            case "flood" -> ProbeResult.failure("the probe printed more than 1 MiB");
            default ->
                ProbeResult.failure(
                        stderr.isBlank() ? "the probe ended with exit code " + outcome : MessageText.lastLines(stderr));
        };
    }

    private static long millis(String seconds) {
        return new BigDecimal(seconds.strip()).movePointRight(3).longValue();
    }
}
