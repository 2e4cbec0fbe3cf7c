package dev.fanfleet.launch.preflight.internal.engine;

import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.HostUnreachableException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.preflight.Probe;
import dev.fanfleet.launch.preflight.Verdict;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One host during one run: whether it answers, and its clock offset. Only one thread at a time sends it commands. */
public final class CheckedHost {
    /** The result of every check on a host that stopped answering. The "reachable" finding has the reason. */
    public static final String SILENT = "the host did not answer";

    private static final Pattern ADDRESS =
            Pattern.compile("\\w[\\w.-]*|[\\p{XDigit}.]*(:[\\p{XDigit}.]*){2,}+(%\\w+)?");

    private final String name;
    private final String address;
    private final Shell shell;
    private volatile ClockOffset clockOffset = ClockOffset.UNKNOWN;
    private volatile boolean contacted;
    private volatile @Nullable String lostBecause;

    private CheckedHost(String name, String address, Shell shell) {
        this.name = name;
        this.address = address;
        this.shell = shell;
    }

    public static List<CheckedHost> of(List<? extends Shell> shells, Map<String, String> addresses) {
        Map<String, Long> uses = shells.stream().collect(Collectors.groupingBy(Shell::name, Collectors.counting()));
        Map<String, Integer> seen = new HashMap<>();
        Map<String, String> unused = new HashMap<>(addresses);
        List<CheckedHost> hosts = new ArrayList<>();
        for (Shell shell : shells) {
            String given = shell.name();
            Require.line("a shell's name", given);
            String name = uses.getOrDefault(given, 1L) == 1 ? given : given + "#" + seen.merge(given, 1, Integer::sum);
            String address =
                    Objects.requireNonNullElse(unused.remove(name), given.replaceFirst("^([^:]+):\\d+$", "$1"));
            hosts.add(new CheckedHost(name, address, shell));
        }
        Require.that(unused.isEmpty(), "addresses", unused.keySet(), "must be for hosts of this run");
        List<String> names = hosts.stream().map(CheckedHost::name).toList();
        Require.that(names.stream().distinct().count() == names.size(), "shells", names, "must have distinct names");
        return List.copyOf(hosts);
    }

    public static boolean isAddress(String text) {
        return ADDRESS.matcher(text).matches();
    }

    public String name() {
        return name;
    }

    public String address() {
        return address;
    }

    public ClockOffset clockOffset() {
        return clockOffset;
    }

    public Verdict reachability() {
        String reason = lostBecause;
        if (reason != null) {
            return Verdict.fail(reason);
        }
        return contacted ? Verdict.pass("answers") : Verdict.notApplicable("no check had a probe for it");
    }

    boolean lost() {
        return lostBecause != null;
    }

    /** Whether a probe may have started here, and so may have left something behind. */
    boolean contacted() {
        return contacted;
    }

    Map<Probe, ProbeResult> ask(ProbeBatch batch) {
        boolean contactedBefore = contacted;
        contacted = true;
        try {
            long sent = Timekeeper.SYSTEM.now().toEpochMilli();
            CommandResult result = shell.run(batch.command());
            long received = Timekeeper.SYSTEM.now().toEpochMilli();
            ProbeBatch.Reply reply = batch.read(result);
            clockOffset =
                    clockOffset.narrowedBy(new ClockOffset(reply.ended() - received - 1, reply.began() - sent + 1));
            return reply.answers();
        } catch (RuntimeException | Error e) { // whatever a user's shell throws, the other hosts are still checked
            contacted = contactedBefore || !(e instanceof HostUnreachableException);
            lostBecause = Objects.requireNonNullElse(e.getMessage(), e.toString());
            return Map.of();
        }
    }
}
