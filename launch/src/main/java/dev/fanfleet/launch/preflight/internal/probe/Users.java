package dev.fanfleet.launch.preflight.internal.probe;

import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.launch.preflight.Verdict;
import java.util.Optional;

/** Account names as the built-in checks take and show them. */
public final class Users {
    /** Stands for the user that the shell runs as. */
    public static final String SHELL_USER = "";

    private Users() {}

    /** Validates the name strictly, because it is written into file names and limits.conf without quoting. */
    public static String require(String user) {
        Require.that(isName(user), "user", user, "must be an account name");
        return user;
    }

    public static boolean isName(String user) {
        return user.matches("\\w[\\w.@\\\\-]*\\$?");
    }

    /** "open files of alice", or just "open files". */
    public static String label(String subject, String link, String user) {
        return user.equals(SHELL_USER) ? subject : subject + " " + link + " " + user;
    }

    public static Optional<Verdict> unknown(ProbeFields fields) {
        return fields.find("unknown-user").map(user -> Verdict.fail("no user " + user));
    }
}
