package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Event;
import dev.fanfleet.core.InvalidValueException;
import java.net.URI;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What needs no real rclone. BucketLabTest has the rest. */
class BucketTest {
    private final VirtualCloud cloud = new VirtualCloud(1);

    private static Bucket.Builder s3() {
        return Bucket.builder().name("data").endpoint(URI.create("http://127.0.0.1:9/"));
    }

    @Test
    void valuesAsPeopleTypeThemGiveTheCleanBucketAndNoKeyIsShown() {
        Bucket bucket = s3().prefix("/imagenet/train/").keys("id", "hush\n").build();

        assertThat(bucket)
                .isEqualTo(s3().prefix("imagenet/train").keys("id", "hush").build())
                .isEqualTo(bucket.toBuilder().build());
        assertThat(Content.bucket(bucket)).hasToString("s3://data/imagenet/train");
    }

    @Test
    void whatIsAmbiguousIsRefusedByName() {
        Map<String, Supplier<Bucket.Builder>> wrong = Map.of(
                "bare name", () -> s3().name("s3://data/train"),
                "doubled slash", () -> s3().prefix("s3://data/train"),
                "Exactly one", () -> s3().namespace("space"),
                "with a namespace", () -> Bucket.builder().name("data").namespace("space"),
                "go with an endpoint",
                        () -> Bucket.builder()
                                .name("data")
                                .namespace("space")
                                .region("r")
                                .keys("id", "hush"),
                "no user", () -> s3().endpoint(URI.create("https://id:hush@127.0.0.1")),
                "secretAccessKey", () -> s3().keys("id", "hush\nhush"));

        wrong.forEach((words, builder) -> assertThatThrownBy(() -> builder.get().build())
                .isInstanceOf(InvalidValueException.class)
                .hasMessageContaining(words)
                .hasMessageNotContaining("hush"));
        assertThatThrownBy(() -> Content.command("curl").mirrored()).hasMessageContaining("a directory or a bucket");
    }

    @Test
    void aKeyThatTheLoaderEchoesIsMasked() {
        OciStorage oci = cloud.client()
                .nodeShells(node -> command -> command.arguments().contains("fanfleet-bucket")
                        ? CommandResult.of(1, "", "bad key hush")
                        : CommandResult.of(0, "", ""))
                .build();

        assertThatThrownBy(() -> oci.load(
                        cloud.volume("a", 50, 1).build(),
                        Loader.instance(cloud.sim.addInstances(1).get(0)),
                        Content.bucket(s3().keys("KEY-ID", "hush").build())))
                .hasMessageContaining("bad key ***");
    }

    @ParameterizedTest
    @CsvSource({"2, 1, 1", "4, 1, 0", "4, 2, 1"})
    void aLoaderThatIsSlowerThanItsVolumesIsWarnedOf(int ocpus, int parts, int warnings) {
        OciStorage oci = cloud.client()
                .nodeShells(node -> command -> CommandResult.of(0, "1 5", ""))
                .build();
        Loader vm = Loader.temporary()
                .image("ocid1.image.oc1.phx.a")
                .subnet("ocid1.subnet.oc1.phx.a")
                .sshPublicKey("ssh-ed25519 AAAA test")
                .ocpus(ocpus)
                .build();

        oci.load(cloud.volume("a", 1000 * parts, parts).build(), vm, Content.bucket(s3().build()));

        assertThat(cloud.events)
                .filteredOn(event -> event.kind() == Event.Kind.WARNING)
                .hasSize(warnings)
                .allMatch(event -> event.message().contains("limits the load to " + 120 * ocpus + " MB/s"));
    }
}
