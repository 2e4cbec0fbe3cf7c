package dev.fanfleet.launch.preflight.internal.directory;

import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.text.ShellWords;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Probe;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.internal.probe.ProbeFields;
import dev.fanfleet.launch.preflight.internal.probe.ProbeScript;
import dev.fanfleet.launch.preflight.internal.probe.Users;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The checks of one directory that need no comparison between hosts. Their remedies work in any order. */
public record DirectoryChecks(String path) {
    static final ProbeScript SCRIPT = new ProbeScript(DirectoryChecks.class, "directories.sh");

    public DirectoryChecks {
        Require.absolutePath("path", path);
    }

    public Check freeSpace(Size minimum) {
        return check("free space", "at least " + minimum, SCRIPT.call("free_space", path), List.of(), fields -> {
            Size free = Size.bytes(Math.multiplyExact(fields.number("blocks"), fields.number("block-size")));
            return free.compareTo(minimum) >= 0
                    ? Verdict.pass(free.toString())
                    : Verdict.fail(free.toString()).withAdvice("Free some space, or grow the file system.");
        });
    }

    public Check owner(String user) {
        String chown = "chown " + ShellWords.quote(user) + " " + quoted();
        return check("owner", user, SCRIPT.call("attributes", path), List.of(chown), fields -> {
            String owner = fields.get("owner").equals("UNKNOWN") ? "uid " + fields.get("uid") : fields.get("owner");
            return owner.equals(user) || fields.get("uid").equals(user)
                    ? Verdict.pass(owner)
                    : Verdict.fail(owner).withRemedy(chown);
        });
    }

    public Check mode(String octal) {
        Require.that(octal.matches("[0-7]{3,4}"), "mode", octal, "must be three or four octal digits, such as 755");
        // With fewer than five digits, chmod keeps a directory's set-group-ID bit.
        String chmod = "chmod " + "0".repeat(5 - octal.length()) + octal + " " + quoted();
        return check("mode", octal, SCRIPT.call("attributes", path), List.of(chmod), fields -> {
            String mode = fields.get("mode");
            return Integer.parseInt(mode, 8) == Integer.parseInt(octal, 8)
                    ? Verdict.pass(mode)
                    : Verdict.fail(mode).withRemedy(chmod);
        });
    }

    public Check writable(String user) {
        String wanted = Users.label("writable", "by", user);
        return ProbeScript.check(path + " " + wanted, wanted, SCRIPT.call("writable", path, user), fields -> {
            String chown = "chown " + ShellWords.quote(fields.get("user")) + " " + quoted();
            return absent(fields, List.of(chown)).orElseGet(() -> access(fields, "writable"));
        });
    }

    public Check readable(String user) {
        String wanted = Users.label("readable", "by", user);
        return check(
                wanted, wanted, SCRIPT.call("readable", path, user), List.of(), fields -> access(fields, "readable"));
    }

    public Check readableIfPresent(String user) {
        String wanted = Users.label("readable", "by", user);
        return ProbeScript.check(
                path + " " + wanted,
                wanted + ", if it exists",
                SCRIPT.call("readable", path, user),
                fields -> fields.all("absent").contains("missing") && !fields.has("unmounted")
                        ? Verdict.notApplicable("missing, which is allowed")
                        : absent(fields, List.of()).orElseGet(() -> access(fields, "readable")));
    }

    private static Verdict access(ProbeFields fields, String adjective) {
        if (fields.has("allowed")) {
            return Verdict.pass(adjective);
        }
        String advice = "Check the owner and mode of the directory and its parents, and how it is mounted.";
        return Users.unknown(fields)
                .orElseGet(() -> Verdict.fail(fields.get("refusal")).withAdvice(advice));
    }

    public Check empty() {
        return check("empty", "empty", SCRIPT.call("contents", path), List.of(), fields -> {
            Optional<String> entry = fields.find("entry").map(name -> MessageText.quoted(name.substring(1)));
            return entry.map(name -> Verdict.fail("holds " + name).withAdvice("Move its contents elsewhere."))
                    .orElse(Verdict.pass("empty"));
        });
    }

    private Check check(
            String aspect,
            String wanted,
            Probe probe,
            List<String> afterCreating,
            Function<ProbeFields, Verdict> judge) {
        return ProbeScript.check(
                path + " " + aspect,
                wanted,
                probe,
                fields -> absent(fields, afterCreating).orElseGet(() -> judge.apply(fields)));
    }

    private Optional<Verdict> absent(ProbeFields fields, List<String> afterCreating) {
        return fields.find("absent")
                .map(how -> how.equals("missing")
                        ? missing(fields, afterCreating)
                        : Verdict.fail(how).withAdvice("Move away the file that is in the directory's place."));
    }

    /**
     * If a file system is merely not mounted, mkdir would put the directory on the wrong disk, and the check would then
     * pass.
     */
    private Verdict missing(ProbeFields fields, List<String> afterCreating) {
        return unmountedFstabEntry("missing", fields)
                .orElseGet(() -> Verdict.fail("missing")
                        .withRemedy("mkdir -p " + quoted())
                        .withRemedy(afterCreating.toArray(String[]::new)));
    }

    /** The failure, if {@code /etc/fstab} has an entry at or above the directory that is not mounted. */
    static Optional<Verdict> unmountedFstabEntry(String found, ProbeFields fields) {
        return fields.find("unmounted").map(ShellWords::quote).map(point -> {
            Verdict verdict = Verdict.fail(found + "; " + point + " is in /etc/fstab but not mounted");
            return fields.has("covered")
                    ? verdict.withAdvice("Move away the files that a mount would hide, and run: mount " + point)
                    : verdict.withRemedy("mkdir -p " + point, "mountpoint -q " + point + " || mount " + point);
        });
    }

    private String quoted() {
        return ShellWords.quote(path);
    }
}
