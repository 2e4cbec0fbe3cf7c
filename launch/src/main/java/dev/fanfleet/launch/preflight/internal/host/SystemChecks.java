package dev.fanfleet.launch.preflight.internal.host;

import dev.fanfleet.core.internal.text.ShellWords;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Probe;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.internal.probe.ProbeFields;
import dev.fanfleet.launch.preflight.internal.probe.ProbeScript;
import dev.fanfleet.launch.preflight.internal.probe.Versions;
import java.math.BigInteger;
import java.util.List;
import java.util.Set;

/** The operating system, its programs and its kernel. */
public final class SystemChecks {
    private static final ProbeScript SCRIPT = new ProbeScript(SystemChecks.class, "system.sh");
    /** Programs whose package has the same name everywhere. A guess at any other might install something unrelated. */
    private static final Set<String> OWN_PACKAGE = Set.of(
            "bzip2", "curl", "gcc", "git", "gzip", "make", "nano", "numactl", "perl", "python3", "rsync", "tar",
            "wget");

    private SystemChecks() {}

    public static Check operatingSystem(String id, List<String> releases) {
        Require.name("id", id);
        releases.forEach(release -> Require.name("versions", release));
        String wanted = (id + " " + String.join(" or ", releases)).strip();
        return ProbeScript.check("operating system", wanted, SCRIPT.call("operating_system"), fields -> {
            String version = fields.find("VERSION_ID").orElse("");
            boolean fits = fields.get("ID").equalsIgnoreCase(id)
                    && (releases.isEmpty() || releases.stream().anyMatch(release -> Versions.isOf(version, release)));
            String found = fields.get("ID") + " " + version;
            return fits ? Verdict.pass(found) : Verdict.fail(found).withAdvice("Install " + wanted + ".");
        });
    }

    public static Check sameSystem() {
        return Check.sameOnAllHosts("system and kernel", SCRIPT.call("summary"));
    }

    public static Check architecture(List<String> machines) {
        requireSome("architectures", machines);
        return Check.onEachHost(
                "architecture",
                String.join(" or ", machines),
                Probe.of("uname -m"),
                machine -> machines.contains(machine) ? Verdict.pass(machine) : Verdict.fail(machine));
    }

    public static Check programs(List<String> programs) {
        requireSome("programs", programs);
        return ProbeScript.check("programs", String.join(", ", programs), SCRIPT.call("programs", programs), fields -> {
            List<String> missing = fields.all("missing");
            if (missing.isEmpty()) {
                return Verdict.pass("all present");
            }
            List<String> packages =
                    missing.stream().filter(OWN_PACKAGE::contains).toList();
            Verdict verdict = Verdict.fail("no " + String.join(", ", missing));
            if (!packages.isEmpty()) {
                verdict = withInstallRemedy(verdict, fields, packages);
            }
            return packages.equals(missing)
                    ? verdict
                    : verdict.withAdvice("Install " + String.join(", ", missing) + ", or fix the PATH.");
        });
    }

    public static Check privileges() {
        return ProbeScript.check(
                "privileges",
                "root or passwordless sudo",
                SCRIPT.call("privileges"),
                fields -> fields.find("way")
                        .map(Verdict::pass)
                        .orElseGet(() -> Verdict.fail("neither")
                                .withAdvice("Log in as root, or give the account a NOPASSWD rule with visudo.")));
    }

    public static Check kernelHeaders() {
        return ProbeScript.check(
                "kernel headers", "those of the running kernel", SCRIPT.call("kernel_headers"), fields -> {
                    String kernel = fields.get("kernel");
                    if (fields.has("installed")) {
                        return Verdict.pass(kernel);
                    }
                    String name = switch (fields.find("manager").orElse("")) {
                        case "apt-get" -> "linux-headers-" + kernel;
                        case "zypper" -> "kernel-default-devel";
                        default -> (kernel.contains("uek") ? "kernel-uek-devel-" : "kernel-devel-") + kernel;
                    };
                    return withInstallRemedy(Verdict.fail("none for " + kernel), fields, List.of(name));
                });
    }

    public static Check sysctl(String key, long minimum) {
        Require.name("key", key);
        Require.that(key.matches("[\\w-]+(\\.[\\w-]+)++"), "key", key, "must be a name such as vm.max_map_count");
        String path = key.replace('.', '/');
        // The file must be read after 99-sysctl.conf, and a remedy that asked for more must not be undone.
        String file = "/etc/sysctl.d/zzz-fanfleet-" + key + ".conf";
        String raise = "[ \"$(cat /proc/sys/" + path + ")\" -ge " + minimum + " ] || { echo '" + key + " = " + minimum
                + "' >" + file + " && sysctl -p " + file + "; }";
        Probe probe = SCRIPT.call("kernel_setting", path);
        return ProbeScript.check(key, "at least " + minimum, probe, fields -> {
            String value = fields.get("value");
            if (!value.matches("-?\\d+")) {
                return Verdict.couldNotCheck("not a single number: " + value);
            }

            // Some settings are unsigned 64-bit numbers.
            return new BigInteger(value).compareTo(BigInteger.valueOf(minimum)) >= 0
                    ? Verdict.pass(value)
                    : Verdict.fail(value).withRemedy(raise);
        });
    }

    /** Uses the host's package manager, which the probe reports as {@code manager}. */
    private static Verdict withInstallRemedy(Verdict verdict, ProbeFields fields, List<String> packages) {
        return fields.has("manager")
                ? verdict.withRemedy(
                        ShellWords.quote(fields.get("manager")) + " install -y " + ShellWords.join(packages))
                : verdict.withAdvice("Install " + String.join(", ", packages) + ".");
    }

    private static void requireSome(String field, List<String> names) {
        Require.that(!names.isEmpty(), field, names, "must not be empty");
        names.forEach(name -> Require.name(field, name));
    }
}
