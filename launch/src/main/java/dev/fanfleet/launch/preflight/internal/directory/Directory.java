package dev.fanfleet.launch.preflight.internal.directory;

import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.text.ShellWords;
import dev.fanfleet.core.internal.text.Words;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Probe;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.internal.probe.Facts;
import dev.fanfleet.launch.preflight.internal.probe.Script;
import dev.fanfleet.launch.preflight.internal.probe.Users;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The checks of one directory that each host answers alone. Their remedies work in any order. */
public record Directory(String path) {
    static final Script SCRIPT = new Script(Directory.class, "directories.sh");

    public Directory {
        Require.absolutePath("path", path);
    }

    public Check freeSpace(Size minimum) {
        return check("free space", "at least " + minimum, SCRIPT.call("free_space", path), List.of(), facts -> {
            Size free = Size.bytes(Math.multiplyExact(facts.number("blocks"), facts.number("block-size")));
            return free.compareTo(minimum) >= 0
                    ? Verdict.pass(free.toString())
                    : Verdict.fail(free.toString()).withAdvice("Free some space, or grow the file system.");
        });
    }

    public Check owner(String user) {
        String chown = "chown " + ShellWords.quote(user) + " " + quoted();
        return check("owner", user, SCRIPT.call("attributes", path), List.of(chown), facts -> {
            String owner = facts.get("owner").equals("UNKNOWN") ? "uid " + facts.get("uid") : facts.get("owner");
            return owner.equals(user) || facts.get("uid").equals(user)
                    ? Verdict.pass(owner)
                    : Verdict.fail(owner).withRemedy(chown);
        });
    }

    public Check mode(String octal) {
        Require.that(octal.matches("[0-7]{3,4}"), "mode", octal, "must be three or four octal digits, such as 755");
        // With fewer than five digits, chmod keeps a directory's set-group-ID bit.
        String chmod = "chmod " + "0".repeat(5 - octal.length()) + octal + " " + quoted();
        return check("mode", octal, SCRIPT.call("attributes", path), List.of(chmod), facts -> {
            String mode = facts.get("mode");
            return Integer.parseInt(mode, 8) == Integer.parseInt(octal, 8)
                    ? Verdict.pass(mode)
                    : Verdict.fail(mode).withRemedy(chmod);
        });
    }

    public Check writable(String user) {
        String wanted = Users.label("writable", "by", user);
        return Script.check(path + " " + wanted, wanted, SCRIPT.call("writable", path, user), facts -> {
            String chown = "chown " + ShellWords.quote(facts.get("user")) + " " + quoted();
            return absent(facts, List.of(chown)).orElseGet(() -> access(facts, "writable"));
        });
    }

    public Check readable(String user) {
        String wanted = Users.label("readable", "by", user);
        return check(
                wanted, wanted, SCRIPT.call("readable", path, user), List.of(), facts -> access(facts, "readable"));
    }

    public Check readableIfPresent(String user) {
        String wanted = Users.label("readable", "by", user);
        return Script.check(
                path + " " + wanted,
                wanted + ", if it exists",
                SCRIPT.call("readable", path, user),
                facts -> facts.all("absent").contains("missing") && !facts.has("unmounted")
                        ? Verdict.notApplicable("missing, which is allowed")
                        : absent(facts, List.of()).orElseGet(() -> access(facts, "readable")));
    }

    private static Verdict access(Facts facts, String adjective) {
        return Users.unknown(facts)
                .orElseGet(
                        () -> facts.has("allowed")
                                ? Verdict.pass(adjective)
                                : Verdict.fail(facts.get("refusal"))
                                        .withAdvice(
                                                "Check the owner and mode of the directory and its parents, and how it is mounted."));
    }

    public Check empty() {
        return check(
                "empty",
                "empty",
                SCRIPT.call("contents", path),
                List.of(),
                facts -> facts.find("entry")
                        .map(entry -> Verdict.fail("holds " + Words.quoted(entry.substring(1)))
                                .withAdvice("Move its contents elsewhere."))
                        .orElseGet(() -> Verdict.pass("empty")));
    }

    private Check check(
            String aspect, String wanted, Probe probe, List<String> afterCreating, Function<Facts, Verdict> judge) {
        return Script.check(
                path + " " + aspect,
                wanted,
                probe,
                facts -> absent(facts, afterCreating).orElseGet(() -> judge.apply(facts)));
    }

    private Optional<Verdict> absent(Facts facts, List<String> afterCreating) {
        return facts.find("absent")
                .map(how -> how.equals("missing")
                        ? missing(facts, afterCreating)
                        : Verdict.fail(how).withAdvice("Move away the file that is in the directory's place."));
    }

    /** Made under a forgotten mount, the directory would lie on the wrong disk and pass from then on. */
    private Verdict missing(Facts facts, List<String> afterCreating) {
        return ForgottenMount.behind("missing", facts)
                .orElseGet(() -> Verdict.fail("missing")
                        .withRemedy("mkdir -p " + quoted())
                        .withRemedy(afterCreating.toArray(String[]::new)));
    }

    private String quoted() {
        return ShellWords.quote(path);
    }
}
