package dev.fanfleet.launch.preflight.internal.host;

import dev.fanfleet.core.internal.text.ShellWords;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Inspection;
import dev.fanfleet.launch.preflight.Status;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.internal.probe.Majority;
import dev.fanfleet.launch.preflight.internal.probe.NamedCheck;
import dev.fanfleet.launch.preflight.internal.probe.ProbeFields;
import dev.fanfleet.launch.preflight.internal.probe.ProbeScript;
import dev.fanfleet.launch.preflight.internal.probe.Users;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A user has one UID and one GID on all hosts, as shared file systems and Slurm assume. */
public record SameUserCheck(String user) {
    static final ProbeScript SCRIPT = new ProbeScript(SameUserCheck.class, "accounts.sh");

    private record Ids(long uid, long gid) {
        @Override
        public String toString() {
            return "uid " + uid + ", gid " + gid;
        }
    }

    public Check check() {
        return new NamedCheck(Users.label("ids", "of", user), "the same UID and GID on all hosts", this::inspect);
    }

    private void inspect(Inspection inspection) {
        Map<String, ProbeFields> hosts = ProbeFields.byHost(inspection.probe(SCRIPT.call("identity", user)));
        List<ProbeFields> known =
                hosts.values().stream().filter(fields -> fields.has("uid")).toList();
        Majority<Ids> majority =
                Majority.of(known.stream().map(SameUserCheck::ids).toList());
        Optional<ProbeFields> model = known.stream()
                .filter(fields -> majority.agreesWith(ids(fields)))
                .findFirst();
        hosts.forEach((host, fields) -> inspection.report(
                host,
                Users.unknown(fields)
                        .map(verdict -> create(verdict, model))
                        .orElseGet(() -> renumber(majority.judge(ids(fields)), fields, model))));
    }

    private Verdict create(Verdict verdict, Optional<ProbeFields> model) {
        if (model.isEmpty()) {
            return verdict.withAdvice("Create the user on every host, with one UID and GID.");
        }
        if (!model.get().has("local")) {
            // A local account would shadow the directory service's account once that service works again.
            return verdict.withAdvice(
                    "The other hosts have the user from a directory service. Fix this host's connection to it.");
        }
        Ids ids = ids(model.get());
        String name = ShellWords.quote(user);
        String group =
                ShellWords.quote(model.get().find("group").filter(Users::isName).orElse(user));
        // If another group has this GID, groupadd fails, so the user does not get that group's rights.
        return verdict.withRemedy(
                "[ \"$(getent group " + ids.gid() + " | cut -d: -f1)\" = " + group + " ] || groupadd -g " + ids.gid()
                        + " " + group,
                "id " + name + " >/dev/null 2>&1 || useradd -m -u " + ids.uid() + " -g " + ids.gid() + " " + name);
    }

    /**
     * Gives advice instead of a remedy, because a new UID orphans the user's files and may collide with another
     * account.
     */
    private static Verdict renumber(Verdict verdict, ProbeFields fields, Optional<ProbeFields> model) {
        if (verdict.status() == Status.PASS) {
            return verdict;
        }
        if (model.isEmpty()) {
            return verdict.withAdvice("Choose one UID and GID, and set them with groupmod -g and usermod -u.");
        }
        if (!fields.find("user").equals(model.get().find("user"))) {
            return verdict.withAdvice("Log in as the same user on all hosts.");
        }
        Ids wanted = ids(model.get());
        List<String> commands = new ArrayList<>();
        if (ids(fields).gid() != wanted.gid()) {
            commands.add("groupmod -g " + wanted.gid() + " "
                    + ShellWords.quote(fields.find("group").orElse("GROUP")));
        }
        commands.add("usermod -u " + wanted.uid() + " -g " + wanted.gid() + " "
                + ShellWords.quote(fields.find("user").orElse("USER")));
        return verdict.withAdvice("Stop the user's processes, run \"" + String.join(" && ", commands)
                + "\", and chown the user's files outside the home directory.");
    }

    private static Ids ids(ProbeFields fields) {
        return new Ids(fields.number("uid"), fields.number("gid"));
    }
}
