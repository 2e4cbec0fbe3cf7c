package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.time.Poller;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.testkit.Fault;
import dev.fanfleet.testkit.InstanceSpec;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.SimulatedAttachment;
import dev.fanfleet.testkit.SimulatedVolume;
import dev.fanfleet.testkit.Transition;
import dev.fanfleet.testkit.lab.IscsiLab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Loads and shares on real iSCSI. The lab fails a test that detaches a disk while the node is logged in to it. */
@Tag("lab")
class IscsiLabTest {
    private static final String NOTHING_LEFT =
            "findmnt -no SOURCE /mnt/data || true; find /sys/class/iscsi_session /etc/iscsi/nodes /dev/mapper -mindepth 1 ! -name control";

    private static IscsiLab guest;
    private static OciSimulator cloud;
    private static OciStorage oci;
    private static String node;
    private static Dataset dataset;

    @BeforeAll
    static void bootAndLoad(@TempDir Path data) throws IOException {
        guest = IscsiLab.boot();
        cloud = OciSimulator.start();
        guest.serve(cloud);
        node = cloud.addInstance(InstanceSpec.builder().shape("BM.GPU.H100.8").build());
        oci = OciStorage.builder()
                .configFile(cloud.configFile())
                .endpoint(cloud.endpoint())
                .settleTime(Duration.ZERO)
                .nodeShells(any -> guest.shell())
                .build();
        Files.writeString(data.resolve("name"), "train");
        dataset = oci.load(volume(20), Loader.instance(node), Content.directory(data));
    }

    @AfterEach
    void nothingIsLeft() {
        assertThat(cloud.attachments()).isEmpty();
        assertThat(guest.run(NOTHING_LEFT)).isEmpty();
    }

    @AfterAll
    static void stop() {
        try {
            oci.close();
            cloud.close();
        } finally {
            guest.close();
        }
    }

    @Test
    void aCloneIsMountedWithChapVerifiedKeptWhileBusyAndMountedAgainAfterAReboot() {
        Multiattach.Builder wanted = share().attachSource(false).chap(true);
        Share share = apply(wanted);
        share.verify(node);
        assertThat(guest.run("cat /mnt/data/name")).isEqualTo("train");
        assertThat(guest.run("cat /sys/class/iscsi_session/*/username"))
                .isEqualTo(attachment().chapUsername().orElseThrow());
        assertThat(guest.run("cat /sys/block/sd?/device/queue_depth")).isEqualTo("128");

        guest.run("systemd-run --unit training --working-directory /mnt/data sleep 600");
        assertThatThrownBy(share::close)
                .isInstanceOf(IncompleteReleaseException.class)
                .hasMessageContaining("in use by sleep");

        guest.reboot();
        assertThat(guest.run("findmnt /mnt/data || iscsiadm -m session || echo none"))
                .isEqualTo("none");
        try (Share again = apply(wanted)) {
            assertThat(again.cloneIds()).isEqualTo(share.cloneIds());
            assertThat(guest.run("cat /mnt/data/name")).isEqualTo("train");
        }
        assertThat(cloud.volumes()).extracting(SimulatedVolume::id).doesNotContainAnyElementsOf(share.cloneIds());
    }

    @Test
    void aDiskThatWasDetachedFromOutsideIsReplacedByApplyAndClearedByRelease() {
        apply(share());
        guest.forcing(() -> cloud.detach(attachment().id()));

        Share share = apply(share());
        assertThat(guest.run("cat /mnt/data/name")).isEqualTo("train");
        assertThat(guest.run("iscsiadm -m session"))
                .hasLineCount(1)
                .contains(attachment().iqn().orElseThrow());

        guest.forcing(() -> cloud.detach(attachment().id()));
        share.close();
    }

    @Test
    void aTargetThatStoppedIsReportedAsAFailedSessionAndItsMountIsKept() {
        try (Share share = apply(share())) {
            guest.run("systemctl stop tgt");
            try {
                assertThatThrownBy(() -> apply(share()))
                        .hasMessageContainingAll(
                                "iSCSI session", attachment().iqn().orElseThrow(), "has failed");
            } finally {
                guest.run("systemctl start tgt");
            }
            guest.run(
                    "until grep -q LOGGED_IN /sys/class/iscsi_session/*/state && grep -q running /sys/block/sd?/device/state; do sleep 0.2; done");
            share.verify(node);
        }
    }

    @Test
    void aFailedLoginGivesTheReasonOfIscsiadm() {
        try (Share share = apply(share().chap(true).mountByHand(true))) {
            String script = share.mountScript(node);
            String iqn = attachment().iqn().orElseThrow();

            assertThat(errorOf(script.replace(attachment().chapSecret().orElseThrow(), "the-wrong-secret")))
                    .contains("authorization failure", "refused the CHAP credentials")
                    .doesNotContain("Logging in to", "the-wrong-secret");
            assertThat(errorOf(script.replace(iqn, iqn + "-gone")))
                    .contains("non-retryable", "does not serve this target")
                    .doesNotContain("Logging in to", "can reach");
            guest.run("iscsiadm -m node -o delete -T " + iqn + "-gone");
        }
    }

    @Test
    void aStoppedIscsidIsNamedAndTheAttachmentIsUndone() {
        guest.run("systemctl mask --runtime --now iscsid.socket iscsid.service");
        try {
            assertThatThrownBy(() -> apply(share()))
                    .hasMessageContainingAll(node, "can not connect to iSCSI daemon", "systemctl enable --now iscsid");
        } finally {
            guest.run("systemctl unmask --runtime iscsid.socket iscsid.service; systemctl start iscsid.socket");
        }
    }

    @Test
    void aSessionThatLostItsDeviceIsScannedAgain() {
        try (Share share = apply(share())) {
            guest.run("umount /mnt/data; echo 1 | tee /sys/block/sd?/device/delete; udevadm settle");
            assertThat(asRoot(share.mountScript(node)).stdout()).startsWith("Mounted");
        }
    }

    @Test
    void aLoginByOcidIsMadeManualAndOneAfterTheUnmountIsEnded() {
        guest.run("systemd-run --unit ocid sleep 600");
        Share share = apply(share().mountByHand(true));
        String record = "iscsiadm -m node -T " + attachment().iqn().orElseThrow() + " -p "
                + attachment().portal().orElseThrow();
        String logIn = record + " -o new; " + record + " -o update -n node.startup -v automatic; " + record + " -l";
        guest.run(logIn + "; until ls /dev/disk/by-path | grep iscsi; do sleep 0.2; done");

        apply(share());
        assertThat(guest.run(record)).contains("node.startup = manual");

        List<String> logins = new ArrayList<>();
        cloud.inject(Fault.stuck(Transition.DETACH));
        CompletableFuture<Void> ocid = CompletableFuture.runAsync(() -> {
            Poller.every(Timekeeper.SYSTEM, Duration.ofMillis(100))
                    .until(Duration.ofMinutes(2), () -> attachment().state().equals("DETACHING"));
            logins.add(guest.run(logIn));
            cloud.clearFaults();
        });
        guest.forcing(share::close);
        ocid.join();
        guest.run("systemctl stop ocid");
        assertThat(logins).singleElement().asString().contains("successful");
    }

    @Test
    void multipathLoadsAndMountsAndTakesNoDeviceOfAnotherTarget() {
        Dataset fast = oci.load(volume(30), Loader.instance(node), Content.command("sh", "-c", "echo fast > name"));
        try (Share share = apply(share().dataset(fast))) {
            assertThat(guest.run("cat /mnt/data/name")).isEqualTo("fast");
            assertThat(guest.run("lsblk -nrso TYPE \"$(findmnt -no SOURCE /mnt/data)\""))
                    .isEqualTo("mpath\ndisk\ndisk");

            guest.run("iscsiadm -m node -u -p " + attachment().portal().orElseThrow());
            share.verify(node);

            String ofNextAttachment = share.mountScript(node)
                    .replace(attachment().iqn().orElseThrow(), "iqn.2015-12.com.oracleiaas:next")
                    .replaceFirst("WAIT_SECONDS=\\d+", "WAIT_SECONDS=1");
            assertThat(errorOf(ofNextAttachment)).contains("a multipath device for iqn", "did not appear");
        }
        oci.delete(fast);
    }

    @Test
    void aStripeIsLoadedThroughAFailureMountedInAnyOrderCopiedAndRevised() {
        DatasetVolume inParts = volume(10).toBuilder()
                .name("striped")
                .size(Size.gibibytes(100))
                .parts(2)
                .build();
        Content firstHalf = Content.command("sh", "-c", "seq 1000000 > numbers; exit 1");
        assertThatThrownBy(() -> oci.load(inParts, Loader.instance(node), firstHalf))
                .isInstanceOf(LoadFailedException.class);
        Dataset striped = oci.load(inParts, Loader.instance(node), Content.command("sh", "-c", "echo striped > name"));
        Multiattach.Builder tuned = share().dataset(striped)
                .minThroughputPerNode(100)
                .tuneClones(true)
                .chap(true);

        Share share = apply(tuned);
        requireWholeStripe(share);
        assertThat(cloud.volume(attachment().volumeId()).size()).isGreaterThan(Size.gibibytes(50));
        assertThat(guest.run("lsblk -nrso TYPE,RO \"$(findmnt -no SOURCE /mnt/data)\""))
                .isEqualTo("dm 1\ndisk 1\ndisk 1");

        guest.run("systemd-run --unit striped-training --working-directory /mnt/data sleep 600");
        assertThatThrownBy(share::close).hasMessageContaining("in use by sleep");
        assertThat(cloud.attachments()).hasSize(2);
        guest.reboot();
        share = apply(tuned);
        requireWholeStripe(share);

        guest.forcing(() -> cloud.detach(attachment().id()));
        share = apply(tuned);
        requireWholeStripe(share);
        assertThat(guest.run("iscsiadm -m session")).hasLineCount(2);

        Dataset copy = oci.copy(DatasetCopy.builder()
                .source(striped)
                .name("copy")
                .availabilityDomain(cloud.availabilityDomain())
                .build());
        try (Share ofCopy = apply(share().dataset(copy).mountAt("/mnt/copy"))) {
            ofCopy.verify(node);
        }

        DatasetVolume larger =
                inParts.toBuilder().name("revised").size(Size.gibibytes(120)).build();
        Dataset revised =
                oci.revise(copy, larger, Loader.instance(node), Content.command("sh", "-c", "echo revised > name"));
        try (Share other = apply(share().dataset(revised).mountAt("/mnt/revised"))) {
            other.verify(node);
            assertThat(guest.run(
                            "cd /mnt/revised; cat name; tail -n 1 numbers; df -BG --output=size . | tail -n 1 | xargs"))
                    .isEqualTo("revised\n1000000\n120G");
            mountsOnlyTheRightParts(share, other.mountScript(node));
        }
        share.close();
        oci.delete(revised);
        oci.delete(copy);
        oci.delete(striped);
    }

    private static void mountsOnlyTheRightParts(Share share, String scriptOfOther) {
        String script = share.mountScript(node);
        String withoutSecond = script.replaceAll("(?m)^[A-Z_]+_2=.*\n", "");
        assertThat(asRoot(share.unmountScript(node)).succeeded()).isTrue();

        assertThat(errorOf(withoutSecond.replace("PARTS=2", "PARTS=2\n" + settingsAsSecond(scriptOfOther, 2))))
                .contains("is part 2 of another dataset");
        assertThat(errorOf(withoutSecond.replace("PARTS=2", "PARTS=2\n" + settingsAsSecond(script, 1))))
                .containsPattern("part . of 2 is missing");
        assertThat(guest.run("findmnt /mnt/data || echo none")).isEqualTo("none");

        String swapped = script.replaceAll("(?m)^([A-Z_]+)_1=", "$1_0=")
                .replaceAll("(?m)^([A-Z_]+)_2=", "$1_1=")
                .replaceAll("(?m)^([A-Z_]+)_0=", "$1_2=");
        assertThat(asRoot(swapped).stdout()).startsWith("Mounted");
        requireWholeStripe(share);
    }

    private static String settingsAsSecond(String script, int part) {
        return script.lines()
                .filter(line -> line.matches("[A-Z_]+_" + part + "=.*"))
                .map(line -> line.replaceFirst("_\\d=", "_2="))
                .collect(Collectors.joining("\n"));
    }

    /** The numbers take up several chunks of each part. */
    private static void requireWholeStripe(Share share) {
        share.verify(node);
        assertThat(guest.run("seq 1000000 | cmp - /mnt/data/numbers && cat /mnt/data/name"))
                .isEqualTo("striped");
    }

    private static DatasetVolume volume(int vpus) {
        return DatasetVolume.builder()
                .name("train-" + vpus)
                .compartment(cloud.compartmentId())
                .availabilityDomain(cloud.availabilityDomain())
                .size(Size.gibibytes(50))
                .vpusPerGb(vpus)
                .build();
    }

    private static Multiattach.Builder share() {
        return Multiattach.builder()
                .name("lab")
                .dataset(dataset)
                .nodes(Nodes.instances(List.of(node)))
                .mountAt("/mnt/data");
    }

    private static Share apply(Multiattach.Builder wanted) {
        return oci.apply(oci.plan(wanted.build()));
    }

    private static SimulatedAttachment attachment() {
        return cloud.attachments().get(0);
    }

    private static CommandResult asRoot(String script) {
        try (Shell shell = guest.shell()) {
            return shell.run(
                    Command.builder("sudo").addArguments("bash").input(script).build());
        }
    }

    private static String errorOf(String script) {
        CommandResult result = asRoot(script);
        assertThat(result.succeeded()).isFalse();
        return result.stderr();
    }
}
