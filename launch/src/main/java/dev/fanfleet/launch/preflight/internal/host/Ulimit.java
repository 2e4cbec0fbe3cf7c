package dev.fanfleet.launch.preflight.internal.host;

import dev.fanfleet.core.internal.text.ShellWords;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.internal.probe.ProbeFields;
import dev.fanfleet.launch.preflight.internal.probe.ProbeScript;
import dev.fanfleet.launch.preflight.internal.probe.Users;
import java.util.List;
import java.util.Locale;

/** A resource limit, by its names in {@code ulimit}, {@code limits.conf} and systemd. */
public record Ulimit(String title, String flag, String item, String unit) {
    public static final Ulimit OPEN_FILES = new Ulimit("open files", "-n", "nofile", "");
    public static final Ulimit PROCESSES = new Ulimit("processes", "-u", "nproc", "");
    public static final Ulimit LOCKED_MEMORY = new Ulimit("locked memory", "-l", "memlock", " KiB");

    public static final long UNLIMITED = Long.MAX_VALUE;

    /** Only the soft limit is compared with the minimum, because it cannot exceed the hard limit. */
    public Check atLeast(String user, long minimum) {
        Require.positive("minimum", minimum);
        String wanted = minimum == UNLIMITED ? "unlimited" : "at least " + shown(minimum);
        return ProbeScript.check(
                Users.label(title, "of", user),
                wanted,
                SameUserCheck.SCRIPT.call("limits", user, flag, item),
                fields -> Users.unknown(fields).orElseGet(() -> judge(fields, minimum)));
    }

    private Verdict judge(ProbeFields fields, long minimum) {
        long soft = parse(fields.get("soft"));
        long hard = parse(fields.get("hard"));
        String found = soft == hard ? shown(soft) : "soft " + shown(soft) + ", hard " + shown(hard);
        if (soft >= minimum) {
            return Verdict.pass(found);
        }
        Verdict verdict = Verdict.fail(found);
        if (fields.has("job")) {
            String name = item.toUpperCase(Locale.ROOT);
            return verdict.withAdvice("Raise Limit" + name + " in slurmd's unit, and either raise the limit on the"
                    + " submitting host or add " + name + " to PropagateResourceLimitsExcept in slurm.conf.");
        }
        String user = fields.find("user").orElse("");
        if (!Users.isName(user)) {
            return verdict.withAdvice("Raise " + item + " in /etc/security/limits.conf.");
        }
        // A hard limit that is high enough already must not be lowered.
        String lines =
                ShellWords.join(List.of(line(user, "soft", minimum), line(user, "hard", Math.max(hard, minimum))));
        // The last file in name order wins. This name sorts after the site's files, and after ours with lower limits.
        String rank = minimum == UNLIMITED ? "unlimited" : String.format(Locale.ROOT, "%012d", minimum);
        String file = "/etc/security/limits.d/zzz-fanfleet-" + user + "-" + item + "-" + rank + ".conf";
        return verdict.withRemedy("printf '%s\\n' " + lines + " >" + ShellWords.quote(file) + " # from the next login");
    }

    private String line(String user, String kind, long value) {
        return user + " " + kind + " " + item + " " + (value == UNLIMITED ? "unlimited" : Long.toString(value));
    }

    private String shown(long value) {
        return value == UNLIMITED ? "unlimited" : value + unit;
    }

    private static long parse(String value) {
        return value.equals("unlimited") ? UNLIMITED : Long.parseLong(value);
    }
}
