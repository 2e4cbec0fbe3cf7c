package dev.fanfleet.oci.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.Event;
import dev.fanfleet.core.Mount;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.Size;
import dev.fanfleet.testkit.InstanceSpec;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.SimulatedVolume;
import dev.fanfleet.testkit.lab.DiskLab;
import dev.fanfleet.testkit.lab.Lab;
import dev.fanfleet.testkit.lab.S3Lab;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real rclone, a real S3 server and real disks. */
@Tag("lab")
class BucketLabTest {
    private static final String SUMS =
            "find . -type f ! -name '.fanfleet-*' -print0 | LC_ALL=C sort -z | xargs -0 sha256sum | cat -v";
    private static final Loader VM = Loader.temporary()
            .image("ocid1.image.oc1.phx.lab")
            .subnet("ocid1.subnet.oc1.phx.lab")
            .sshPublicKey("ssh-ed25519 AAAA lab")
            .build();

    private static S3Lab s3;
    private static OciSimulator cloud;
    private static DiskLab lab;
    private static String loaderId;

    private final List<Event> events = new CopyOnWriteArrayList<>();
    private final List<Command> commands = new CopyOnWriteArrayList<>();
    private volatile LongConsumer onProgress = done -> {};
    private volatile UnaryOperator<String> scripts;

    @TempDir
    Path data;

    @BeforeAll
    static void start() throws IOException {
        s3 = new S3Lab();
        cloud = OciSimulator.start();
        lab = DiskLab.behind(cloud);
        loaderId = cloud.addInstances(1).get(0);
    }

    @AfterAll
    static void stop() {
        s3.close();
        List<String> left = lab.leftovers();
        lab.close();
        cloud.close();
        assertThat(left).isEmpty();
    }

    @Test
    void aBucketIsLoadedCopiedToASecondDomainSharedAndVerifiedThere() {
        inData(
                "mkdir -p 'a b/ü'; head -c 3M /dev/urandom > shard; echo 1 > 'a b/ü/-x'; echo 2 > $'new\\nline'; : > empty;"
                        + " echo stale > .fanfleet-dataset");
        s3.put(data, "data/whole set");
        s3.put(data, "data/whole set-2");
        List<String> before = cloud.leftovers();
        String domain = cloud.availabilityDomains().get(1);
        String node = cloud.addInstance(
                InstanceSpec.builder().availabilityDomain(domain).build());

        try (OciStorage oci = connect(id -> {})) {
            Dataset dataset = oci.load(
                    volume("whole"),
                    VM,
                    Content.bucket(bucket("whole set/").rclone(S3Lab.rclone()).build()));
            Dataset copy = oci.copy(DatasetCopy.builder()
                    .source(dataset)
                    .name("whole-ad2")
                    .availabilityDomain(domain)
                    .build());
            try (Share share = oci.apply(oci.plan(Multiattach.builder()
                    .name("run")
                    .dataset(copy)
                    .nodes(Nodes.instances(List.of(node)))
                    .mountAt("/run/data")
                    .build()))) {
                share.verify(node);
                assertThat(lab.run(node, "cd /run/data; " + SUMS)).isEqualTo(inData(SUMS));
                Mount mount = share.mount();
                lab.run(
                        node,
                        "grep -qxF '" + mount.markerLine().orElseThrow() + "' "
                                + mount.markerFile().orElseThrow());
            }
            assertThat(cloud.leftovers().stream().filter(id -> !before.contains(id)))
                    .containsExactly(dataset.id(), copy.id());
            assertThat(inVolume(dataset, "grep -rlF -e " + S3Lab.ACCESS_KEY + " . || true"))
                    .isEmpty();
        }
        assertThat(progress()).endsWith(3L * 1024 * 1024 + 4);
        assertThat(events + " " + commands.stream().map(Command::arguments).toList()
                        + cloud.volumes().stream().map(SimulatedVolume::tags).toList())
                .doesNotContain(S3Lab.SECRET_KEY, S3Lab.ACCESS_KEY);
    }

    @Test
    void mistakesAreNamedAndAnInterruptedLoadResumes() {
        inData("for i in 1 2 3 4; do head -c $((i * i))00K /dev/urandom > shard-$i; done");
        s3.put(data, "data/resumed");
        DatasetVolume volume = volume("resumed");
        Content content = Content.bucket(bucket("resumed").build());
        try (OciStorage oci = connect(id -> {})) {
            Function<Bucket.Builder, Throwable> failure = bucket ->
                    catchThrowable(() -> oci.load(volume, Loader.instance(loaderId), Content.bucket(bucket.build())));
            lab.run(loaderId, "mount -t tmpfs -o noexec hardened /var/tmp");
            Throwable hardened = failure.apply(bucket("resumed").rclone(data.resolve("shard-1")));
            lab.run(loaderId, "umount /var/tmp");
            assertThat(hardened).hasMessageContaining("mounted noexec");
            install(loaderId, "rclone", "exit 1");
            assertThat(failure.apply(bucket("resumed"))).hasMessageContaining("version 1.60");
            install(loaderId, "rclone", "exec " + S3Lab.rclone() + " \"$@\"");
            assertThat(failure.apply(bucket("resumed").keys(S3Lab.ACCESS_KEY, "wrong")))
                    .hasMessageContaining("access was refused");
            assertThat(failure.apply(bucket("resume"))).hasMessageContaining("no object under this prefix");
            assertThat(failure.apply(bucket("").name("missing"))).hasMessageContaining("no such bucket");
            install(loaderId, "rclone", "[ $1 != lsf ] || case $* in *:s3:*) printf 'huge\\t60000000000\\n'; esac");
            assertThat(failure.apply(bucket("resumed"))).hasMessageContaining("larger volume");
            install(loaderId, "rclone", "[ $1 != sync ] || ulimit -f 1; exec " + S3Lab.rclone() + " \"$@\"");
            assertThat(failure.apply(bucket("resumed"))).hasMessageContainingAll("too large", "at the object shard-");

            // The largest file crawls, until the first progress beyond the small ones interrupts the load.
            install(loaderId, "rclone", "RCLONE_BWLIMIT_FILE=100K exec " + S3Lab.rclone() + " \"$@\"");
            Thread loading = Thread.currentThread();
            onProgress = done -> {
                if (done > 800 * 1024) {
                    onProgress = later -> {};
                    loading.interrupt();
                }
            };
            assertThat(failure.apply(bucket("resumed"))).isInstanceOf(OperationInterruptedException.class);
            assertThat(Thread.interrupted()).isTrue();
            assertThat(lab.run(loaderId, "ps -eo comm")).doesNotContain("rclone");

            install(loaderId, "rclone", "RCLONE_COMBINED=/run/compared exec " + S3Lab.rclone() + " \"$@\"");
            Dataset dataset = oci.load(volume, Loader.instance(loaderId), content);
            assertThat(inVolume(dataset, SUMS)).isEqualTo(inData(SUMS));
            assertThat(lab.run(loaderId, "cat /run/compared"))
                    .contains("= shard-1")
                    .doesNotContain("= shard-4");
        }
    }

    @Test
    void aRevisionAddsWithoutWritingThroughLinksOrMirrors() {
        install(loaderId, "rclone", "exec " + S3Lab.rclone() + " \"$@\"");
        inData("mkdir out; echo new | tee out/file twin");
        s3.put(data, "data/changes");
        Loader loader = Loader.instance(loaderId);
        try (OciStorage oci = connect(id -> {})) {
            Dataset first = oci.load(
                    volume("v1"), loader, Content.command("sh", "-c", "echo old > kept; ln kept twin; ln -s /run out"));
            Dataset added = oci.revise(
                    first,
                    volume("v2"),
                    loader,
                    Content.bucket(bucket("changes").build()));
            assertThat(inVolume(added, "cat kept twin out/file")).isEqualTo("old\nnew\nnew\n");

            inData("rm -r out twin; mkdir twin; echo newer | tee out twin/file");
            s3.put(data, "data/swapped");
            Dataset mirrored = oci.revise(
                    added,
                    volume("v3"),
                    loader,
                    Content.bucket(bucket("swapped").build()).mirrored());
            assertThat(inVolume(mirrored, SUMS)).isEqualTo(inData(SUMS));
        }
    }

    /** curl is a stand-in that hands out an archive with a stand-in for rclone, which only reports its settings. */
    @Test
    void aTemporaryLoaderDownloadsRcloneChecksItAndSignsInAsItsInstance() {
        String checksum = inData("""
                mkdir rclone-v1.75.2-linux-amd64
                printf '#!/bin/sh\\n[ $1 = help ] || { echo $* $RCLONE_OOS_PROVIDER $RCLONE_OOS_NAMESPACE $RCLONE_OOS_REGION >&2; exit 1; }' > rclone-v1.75.2-linux-amd64/rclone
                python3 -m zipfile -c archive rclone-*; sha256sum archive | head -c 64
                """);
        Content content = Content.bucket(Bucket.builder()
                .name("data")
                .namespace("space")
                .region("us-phoenix-1")
                .build());
        try (OciStorage oci =
                connect(id -> install(id, "curl", "while [ $1 != -o ]; do shift; done; cp " + data + "/archive $2"))) {
            assertThatThrownBy(() -> oci.load(volume("fetched"), VM, content))
                    .hasMessageContainingAll("wrong checksum", "was not run", "Bucket.Builder.rclone")
                    .hasMessageNotContaining("route");
            scripts = text -> text.replaceAll("checksum=\\p{XDigit}{64}", "checksum=" + checksum);
            assertThatThrownBy(() -> oci.load(volume("fetched"), VM, content))
                    .hasMessageContainingAll(
                            ":oracleobjectstorage:data/", "instance_principal_auth space us-phoenix-1");
        }
    }

    private static Bucket.Builder bucket(String prefix) {
        return Bucket.builder()
                .name("data")
                .prefix(prefix)
                .endpoint(s3.endpoint())
                .keys(S3Lab.ACCESS_KEY, S3Lab.SECRET_KEY);
    }

    private static DatasetVolume volume(String name) {
        return DatasetVolume.builder()
                .name(name)
                .compartment(cloud.compartmentId())
                .availabilityDomain(cloud.availabilityDomain())
                .size(Size.gibibytes(50))
                .build();
    }

    /** Puts a script first on the instance's PATH. */
    private static void install(String instanceId, String program, String script) {
        String path = "/usr/local/sbin/" + program;
        lab.run(
                instanceId,
                "cat > " + path + " <<'END'\n#!/bin/sh\n" + script + "\nEND\nchmod +x " + path + "; [[ $(command -v "
                        + program + ") == " + path + " ]]");
    }

    private OciStorage connect(Consumer<String> setUp) {
        return OciStorage.builder()
                .configFile(cloud.configFile())
                .endpoint(cloud.endpoint())
                .requestsPerSecond(1000)
                .settleTime(Duration.ZERO)
                .listener(event -> {
                    events.add(event);
                    event.completed().ifPresent(onProgress);
                })
                .nodeShells(node -> {
                    setUp.accept(node.id());
                    return new ChangedShell(lab.shell(node.id()), this::sent);
                })
                .build();
    }

    private Command sent(Command command) {
        commands.add(command);
        UnaryOperator<String> change = scripts;
        if (change == null) {
            return command;
        }
        try (InputStream input = command.input().get()) {
            return command.toBuilder()
                    .input(change.apply(new String(input.readAllBytes(), UTF_8)))
                    .build();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private List<Long> progress() {
        return events.stream()
                .filter(event -> event.step().equals("copy"))
                .flatMap(event -> event.completed().stream().boxed())
                .toList();
    }

    private String inData(String script) {
        return Lab.run("bash", "-ec", "cd \"$0\"; " + script, data.toString());
    }

    private static String inVolume(Dataset dataset, String script) {
        String mount = "mount -o ro,loop,nouuid $0 /mnt; cd /mnt; sha256sum --check --quiet .fanfleet-manifest; ";
        return Lab.run("unshare", "--mount", "bash", "-ec", mount + script, "" + lab.image(dataset.id()));
    }
}
