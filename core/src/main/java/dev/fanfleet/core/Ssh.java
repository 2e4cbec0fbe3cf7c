package dev.fanfleet.core;

import dev.fanfleet.core.internal.process.SshShell;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.core.internal.value.ValueStyle;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import org.immutables.value.Value;

/**
 * A host reached through the OpenSSH client (7.6 or later) on the {@code PATH}. Whatever is not set here comes from
 * the user's own configuration, so jump hosts, certificates and the agent work as they do in a terminal. Nothing is
 * ever prompted for, and host keys are always checked. The host needs {@code sh}; its login shell can be any.
 *
 * <p>Immutable.
 */
@Value.Immutable
@ValueStyle
public abstract class Ssh {
    Ssh() {}

    /** Starts a description; only the host is required. */
    public static Builder builder() {
        return new Builder();
    }

    /** A host name, an address, or an alias from the SSH configuration. */
    public abstract String host();

    /** What messages and reports call the host. Defaults to the host, with the port if one is set. */
    public abstract Optional<String> name();

    /** The account to log in to. */
    public abstract Optional<String> user();

    /** The port to connect to. */
    public abstract OptionalInt port();

    /** The only private key to offer. */
    public abstract Optional<Path> identityFile();

    /** The file of known host keys. */
    public abstract Optional<Path> knownHostsFile();

    /** The configuration to read in place of the user's and the system's. */
    public abstract Optional<Path> configFile();

    /** Whether the key of a host never seen before is accepted and recorded. A changed key is always refused. */
    @Value.Default
    public boolean acceptNewHostKeys() {
        return false;
    }

    /** How long connecting may take. 15 seconds by default. */
    @Value.Default
    public Duration connectTimeLimit() {
        return Duration.ofSeconds(15);
    }

    /**
     * Opens a shell on the host. It connects at its first command, and its commands share that connection. Commands
     * beyond the server's {@code MaxSessions} open their own. Closing the shell does not stop a command that is still
     * running, and that command's caller gets an {@link OutcomeUnknownException}, so interrupt that thread first.
     */
    public Shell open() {
        return new SshShell(this);
    }

    /** A builder that starts from this description. */
    public Builder toBuilder() {
        Builder builder = new Builder();
        builder.values.from(this);
        return builder;
    }

    @Value.Check
    void check() {
        Require.name("host", host());
        Require.that(
                host().matches("\\w[\\w.:%-]*|:[\\w.:%]+"),
                "host",
                host(),
                "must be a host name or address, without a user or brackets");
        name().ifPresent(name -> Require.line("name", name));
        user().ifPresent(user ->
                Require.that(user.matches("\\w[\\w.@\\\\-]*"), "user", user, "must be an account name"));
        port().ifPresent(port -> Require.between("port", port, 1, 65_535));
        Require.positive("connectTimeLimit", connectTimeLimit());
        identityFile().ifPresent(file -> requireLiteral("identityFile", file));
        knownHostsFile().ifPresent(file -> requireLiteral("knownHostsFile", file));
        configFile().ifPresent(file -> Require.name("configFile", file.toString()));
    }

    private static void requireLiteral(String field, Path file) {
        Require.name(field, file.toString());
        String path = file.toAbsolutePath().toString();
        Require.that(!path.contains("${"), field, path, "must not hold \"${\", which ssh reads as a variable");
    }

    /** Builds an {@link Ssh}. Not thread-safe. */
    public static final class Builder {
        private final ImmutableSsh.Builder values = new ImmutableSsh.Builder();

        private Builder() {}

        /** Sets the host name, address or alias. Required. */
        public Builder host(String host) {
            values.host(host);
            return this;
        }

        /** Sets what messages and reports call the host, such as its name in the cluster. */
        public Builder name(String name) {
            values.name(name);
            return this;
        }

        /** Sets the account to log in to. */
        public Builder user(String user) {
            values.user(user);
            return this;
        }

        /** Sets the port. */
        public Builder port(int port) {
            values.port(port);
            return this;
        }

        /** Offers this private key and no other. A key with a passphrase must be in the agent. */
        public Builder identityFile(Path file) {
            values.identityFile(file);
            return this;
        }

        /** Checks host keys against this file. */
        public Builder knownHostsFile(Path file) {
            values.knownHostsFile(file);
            return this;
        }

        /** Reads this configuration in place of the user's and the system's. */
        public Builder configFile(Path file) {
            values.configFile(file);
            return this;
        }

        /** Accepts and records the key of a host never seen before, as a fresh instance needs. Off by default. */
        public Builder acceptNewHostKeys(boolean accept) {
            values.acceptNewHostKeys(accept);
            return this;
        }

        /** Sets how long connecting may take. 15 seconds by default. */
        public Builder connectTimeLimit(Duration limit) {
            values.connectTimeLimit(limit);
            return this;
        }

        /**
         * Builds the description.
         *
         * @throws InvalidValueException if the host is missing, or a value is malformed
         */
        public Ssh build() {
            return values.build();
        }
    }
}
