package dev.fanfleet.launch.preflight;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.core.internal.value.ValueStyle;
import dev.fanfleet.launch.preflight.internal.probe.Users;
import java.util.List;
import org.immutables.value.Value;

/** The choices of one installation of IBM Watson Machine Learning Accelerator, for its {@link Profiles profile}. Immutable. */
@Value.Immutable
@ValueStyle
public abstract class WmlAccelerator {
    WmlAccelerator() {}

    /** Starts from IBM's defaults; nothing is required. */
    public static Builder builder() {
        return new Builder();
    }

    /** The cluster administrator's account. {@code egoadmin} by default. */
    @Value.Default
    public String administrator() {
        return "egoadmin";
    }

    /** The hosts that need the product's ports open and run Elasticsearch. If none is named, all are taken as such. */
    public abstract List<String> managementHosts();

    /** The shared directory. {@code /dli_shared_fs} by default. */
    @Value.Default
    public String sharedDirectory() {
        return "/dli_shared_fs";
    }

    /** The directory for results. {@code /dli_result_fs} by default. */
    @Value.Default
    public String resultDirectory() {
        return "/dli_result_fs";
    }

    /** The directory for data, which need not exist. {@code /dli_data_fs} by default. */
    @Value.Default
    public String dataDirectory() {
        return "/dli_data_fs";
    }

    /** Whether the product is installed already, so that the shared directory need not be empty. False by default. */
    @Value.Default
    public boolean installed() {
        return false;
    }

    /** A builder that starts from these choices. */
    public Builder toBuilder() {
        Builder builder = new Builder();
        builder.values.from(this);
        return builder;
    }

    @Value.Check
    void check() {
        Require.that(Users.isName(administrator()), "administrator", administrator(), "must be an account name");
        managementHosts().forEach(host -> Require.name("managementHosts", host));
        Require.absolutePath("sharedDirectory", sharedDirectory());
        Require.absolutePath("resultDirectory", resultDirectory());
        Require.absolutePath("dataDirectory", dataDirectory());
    }

    /** Builds a {@link WmlAccelerator}. Not thread-safe. */
    public static final class Builder {
        private final ImmutableWmlAccelerator.Builder values = new ImmutableWmlAccelerator.Builder();

        private Builder() {}

        /** Sets the cluster administrator's account. */
        public Builder administrator(String user) {
            values.administrator(user);
            return this;
        }

        /** Appends management hosts, by their shells' names. */
        public Builder addManagementHosts(String... hosts) {
            values.addManagementHosts(hosts);
            return this;
        }

        /** Appends management hosts, by their shells' names. */
        public Builder addManagementHosts(Iterable<String> hosts) {
            values.addAllManagementHosts(hosts);
            return this;
        }

        /** Sets the shared directory. */
        public Builder sharedDirectory(String path) {
            values.sharedDirectory(path);
            return this;
        }

        /** Sets the directory for results. */
        public Builder resultDirectory(String path) {
            values.resultDirectory(path);
            return this;
        }

        /** Sets the directory for data. */
        public Builder dataDirectory(String path) {
            values.dataDirectory(path);
            return this;
        }

        /** Says whether the product is installed already. */
        public Builder installed(boolean installed) {
            values.installed(installed);
            return this;
        }

        /**
         * Builds the description.
         *
         * @throws InvalidValueException if a name is malformed or a path is relative
         */
        public WmlAccelerator build() {
            return values.build();
        }
    }
}
