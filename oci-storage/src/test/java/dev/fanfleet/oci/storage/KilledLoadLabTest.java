package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.core.Size;
import dev.fanfleet.core.Ssh;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.lab.DiskLab;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A load whose JVM gets SIGKILL. SSH does not pass that on, so its command lives on and keeps the volume busy. */
@Tag("lab")
class KilledLoadLabTest {
    private static final String ENDLESS = "echo first > part-1; touch /run/started; while :; do sleep 1; done";

    @Test
    void theNextRunEndsItsCommandAndNothingElseAndResumes(@TempDir Path logs) throws IOException {
        try (OciSimulator cloud = OciSimulator.start();
                DiskLab lab = DiskLab.behind(cloud);
                OciStorage oci = connect(cloud.configFile(), cloud.endpoint())
                        .nodeShells(node -> lab.shell(node.id()))
                        .build()) {
            String loader = cloud.addInstances(1).get(0);
            String bystander = lab.run(loader, "sleep 300 </dev/null &>/dev/null & echo $!");
            Process jvm = startLoad(cloud, loader, lab.ssh(loader), logs.resolve("log"));
            try {
                lab.run(loader, "until [[ -e /run/started ]]; do sleep 0.1; done");
            } finally {
                jvm.destroyForcibly().onExit().join();
            }
            assertThat(lab.run(loader, "ps -eo args")).contains(ENDLESS);

            Dataset dataset = oci.load(
                    volume(cloud.compartmentId(), cloud.availabilityDomain()),
                    Loader.instance(loader),
                    Content.command("grep", "-qx", "first", "part-1"));

            assertThat(lab.run(loader, "ps -eo args")).doesNotContain(ENDLESS);
            assertThat(lab.run(loader, "ps -o args= -p " + bystander)).isEqualTo("sleep 300\n");
            assertThat(cloud.leftovers()).containsExactly(dataset.id());
            assertThat(lab.leftovers()).isEmpty();
        }
    }

    private static Process startLoad(OciSimulator cloud, String loader, Ssh ssh, Path log) throws IOException {
        return new ProcessBuilder(List.of(
                        System.getProperty("java.home") + "/bin/java",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Doomed.class.getName(),
                        cloud.configFile().toString(),
                        cloud.endpoint().toString(),
                        cloud.compartmentId(),
                        cloud.availabilityDomain(),
                        loader,
                        "" + ssh.port().orElseThrow(),
                        ssh.identityFile().orElseThrow().toString(),
                        ssh.knownHostsFile().orElseThrow().toString()))
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }

    private static OciStorage.Builder connect(Path configFile, URI endpoint) {
        return OciStorage.builder().configFile(configFile).endpoint(endpoint).settleTime(Duration.ZERO);
    }

    private static DatasetVolume volume(String compartment, String availabilityDomain) {
        return DatasetVolume.builder()
                .name("killed")
                .compartment(compartment)
                .availabilityDomain(availabilityDomain)
                .size(Size.gibibytes(50))
                .build();
    }

    /** The program that is killed. */
    static final class Doomed {
        private Doomed() {}

        public static void main(String[] args) {
            Ssh ssh = Ssh.builder()
                    .host("127.0.0.1")
                    .user("root")
                    .port(Integer.parseInt(args[5]))
                    .identityFile(Path.of(args[6]))
                    .knownHostsFile(Path.of(args[7]))
                    .configFile(Path.of("/dev/null"))
                    .build();
            try (OciStorage oci = connect(Path.of(args[0]), URI.create(args[1]))
                    .nodeShells(node -> ssh.open())
                    .build()) {
                oci.load(volume(args[2], args[3]), Loader.instance(args[4]), Content.command("sh", "-c", ENDLESS));
            }
        }
    }
}
