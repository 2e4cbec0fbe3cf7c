package dev.fanfleet.oci.storage.internal.load;

import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.oci.storage.Bucket;
import dev.fanfleet.oci.storage.internal.host.NodeDiskCommands;
import dev.fanfleet.oci.storage.internal.host.RootScript;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;

/** A bucket that rclone copies on the loader. */
public record LoaderBucket(Bucket bucket, BucketKeys keys) implements ContentSource {
    public static LoaderBucket of(Bucket bucket, BucketKeys keys) {
        bucket.rclone()
                .ifPresent(program -> Require.that(
                        Files.isRegularFile(program) && Files.isReadable(program),
                        "rclone",
                        program,
                        "must be a readable file on this machine"));
        return new LoaderBucket(bucket, keys);
    }

    @Override
    public void fill(WritableMount mount) {
        NodeDiskCommands host = mount.host();
        RootScript script = script(mount);
        mount.events().started("copy", "Copying " + bucket + " on " + host.node());
        ScriptProgress progress = new ScriptProgress(mount);
        String last;
        try (progress) {
            last = script.run(host.shell(), "copy " + bucket, mount.timeLimit(), this::program);
        }
        progress.report(last);
        mount.events().finished("copy", "Copied " + bucket);
        mount.finish();
    }

    private RootScript script(WritableMount mount) {
        RootScript script = mount.script("bucket").using("rclone");
        String path = bucket.name() + "/" + (bucket.prefix().isEmpty() ? "" : bucket.prefix() + "/");
        bucket.namespace()
                .ifPresent(namespace -> script.set("BACKEND", "oracleobjectstorage")
                        .set("RCLONE_OOS_PROVIDER", "instance_principal_auth")
                        .set("RCLONE_OOS_NAMESPACE", namespace)
                        .set("RCLONE_OOS_REGION", bucket.region().orElseThrow()));
        bucket.endpoint()
                .ifPresent(endpoint -> script.set("BACKEND", "s3")
                        .set("RCLONE_S3_PROVIDER", "Other")
                        .set("RCLONE_S3_ENDPOINT", endpoint)
                        .set("RCLONE_S3_REGION", bucket.region().orElse("")));
        keys.variables().forEach(script::setSecret);
        return script.set("BUCKET_PATH", path)
                .set("PROGRESS_FILE", mount.progressFile())
                .set("PROGRAM_FOLLOWS", bucket.rclone().isPresent())
                .set("MAY_DOWNLOAD", mount.temporary());
    }

    private InputStream program() {
        try {
            return bucket.rclone().isPresent()
                    ? Files.newInputStream(bucket.rclone().get())
                    : InputStream.nullInputStream();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
