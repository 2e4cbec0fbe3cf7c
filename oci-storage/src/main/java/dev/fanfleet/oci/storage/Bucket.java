package dev.fanfleet.oci.storage;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.core.internal.value.ValueStyle;
import dev.fanfleet.oci.storage.internal.load.BucketKeys;
import java.net.URI;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.immutables.value.Value;

/**
 * A bucket, or a folder in it, for {@link Content#bucket}. With a {@code namespace} it is in OCI Object Storage, and the loader
 * signs in as its instance. With an {@code endpoint} it is in an S3-compatible store. Immutable.
 */
@Value.Immutable
@ValueStyle
public abstract class Bucket {
    Bucket() {}

    /** Starts a bucket; its name is required, and either a namespace and region or an endpoint. */
    public static Builder builder() {
        return new Builder();
    }

    /** The bucket's name. */
    public abstract String name();

    /** The folder whose content becomes the dataset, with no slash at either end. By default empty, for the whole bucket. */
    @Value.Default
    public String prefix() {
        return "";
    }

    /** The Object Storage namespace. */
    public abstract Optional<String> namespace();

    /** The address of an S3-compatible store, as the loader reaches it. */
    public abstract Optional<URI> endpoint();

    /** The bucket's region. */
    public abstract Optional<String> region();

    /** An rclone program on this machine, for the loader to run. */
    public abstract Optional<Path> rclone();

    @Value.Default
    BucketKeys keys() {
        return BucketKeys.NONE;
    }

    /** Whether it has keys, which nothing shows. */
    public boolean hasKeys() {
        return !keys().variables().isEmpty();
    }

    /** A builder that starts from this bucket. */
    public Builder toBuilder() {
        Builder builder = new Builder();
        builder.values.from(this);
        builder.keys = keys();
        return builder;
    }

    /** The name and the prefix. Never a key. */
    @Override
    public String toString() {
        return (namespace().isPresent() ? "oci://" : "s3://") + name()
                + namespace().map(space -> "@" + space).orElse("") + "/" + MessageText.visible(prefix());
    }

    @Value.Check
    void check() {
        Require.that(
                name().matches("\\w[\\w.-]{0,255}"),
                "name",
                name(),
                "must be a bucket's bare name. A folder in it is the prefix");
        if (!prefix().isEmpty()) {
            Require.name("prefix", prefix());
            Require.that(
                    Stream.of(prefix().split("/", -1)).noneMatch(part -> part.matches("\\.{0,2}")),
                    "prefix",
                    prefix(),
                    "must be a folder in the bucket, with no doubled slash and no \".\" or \"..\"");
        }
        if (namespace().isPresent() == endpoint().isPresent()) {
            throw new InvalidValueException(
                    "Exactly one of namespace, for OCI Object Storage, and endpoint, for S3, must be set");
        }
        namespace().ifPresent(space -> {
            Require.that(
                    space.matches("[\\w-]{1,255}"),
                    "namespace",
                    space,
                    "must be the tenancy's Object Storage namespace");
            Require.that(region().isPresent(), "region", "unset", "must be set with a namespace");
            Require.that(
                    !hasKeys(), "keys", "set", "must go with an endpoint, such as that of OCI's S3 compatibility API");
        });
        region().ifPresent(StorageSettings::checkedRegion);
        // Not shown: the address may hold a password or a pre-authenticated request.
        if (!endpoint()
                .map(address -> address.toString().matches("https?://[^/@?#]+/?"))
                .orElse(true)) {
            throw new InvalidValueException(
                    "endpoint must be http or https, a host and perhaps a port, with no user, bucket or path");
        }
    }

    /** Builds a {@link Bucket}. Not thread-safe. */
    public static final class Builder {
        private final ImmutableBucket.Builder values = new ImmutableBucket.Builder();
        private BucketKeys keys = BucketKeys.NONE;

        private Builder() {}

        /** Sets the bucket's name. Required. */
        public Builder name(String name) {
            values.name(name);
            return this;
        }

        /** Takes only what is in this folder, such as {@code imagenet/train}. The whole bucket by default. */
        public Builder prefix(String prefix) {
            values.prefix(prefix.replaceAll("^/|/$", ""));
            return this;
        }

        /** Sets the namespace of OCI Object Storage. The loader's dynamic group must be allowed to read the objects. */
        public Builder namespace(String namespace) {
            values.namespace(namespace);
            return this;
        }

        /** Sets the address of an S3-compatible store. Without {@link #keys} the bucket must be public. */
        public Builder endpoint(URI endpoint) {
            values.endpoint(endpoint);
            return this;
        }

        /** Sets the bucket's region. Required with a namespace, and by some S3 stores. */
        public Builder region(String region) {
            values.region(region);
            return this;
        }

        /** Sets the keys to an S3-compatible store. They reach only rclone's environment. */
        public Builder keys(String accessKeyId, String secretAccessKey) {
            keys = BucketKeys.NONE
                    .with("accessKeyId", "RCLONE_S3_ACCESS_KEY_ID", accessKeyId)
                    .with("secretAccessKey", "RCLONE_S3_SECRET_ACCESS_KEY", secretAccessKey);
            return this;
        }

        /** Sets temporary keys, with their token. They must outlast the load. */
        public Builder keys(String accessKeyId, String secretAccessKey, String sessionToken) {
            keys(accessKeyId, secretAccessKey);
            keys = keys.with("sessionToken", "RCLONE_S3_SESSION_TOKEN", sessionToken);
            return this;
        }

        /** Sends this rclone, built for the loader's Linux, along with the load. By default the loader's own is used, and a temporary
         * loader that has none downloads one. */
        public Builder rclone(Path program) {
            values.rclone(program);
            return this;
        }

        /**
         * Builds the description. Contacts nothing.
         *
         * @throws InvalidValueException if a required value is missing, or values do not go together
         */
        public Bucket build() {
            return values.keys(keys).build();
        }
    }
}
