package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.OciSimulatorExtension;
import dev.fanfleet.testkit.lab.Lab;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Runs the jars of release 0.1.0, in a JVM of their own, on a tenancy that also holds what only later releases make. */
@Tag("lab")
@ExtendWith(OciSimulatorExtension.class)
class FirstReleaseLabTest {
    private static final String PROGRAM = """
            import dev.fanfleet.oci.storage.*;
            import java.util.List;

            public class Old {
                public static void main(String[] given) {
                    List<String> compartments = List.of(given[2]);
                    try (OciStorage oci = OciStorage.builder()
                            .configFile(java.nio.file.Path.of(given[0])).endpoint(java.net.URI.create(given[1])).build()) {
                        Multiattach.Builder wanted = Multiattach.builder()
                                .name("old").nodes(Nodes.instances(List.of(given[3]))).attachSource(false);
                        oci.apply(oci.plan(wanted.dataset(oci.dataset(given[4])).build()));
                        oci.shares(compartments).forEach(share -> System.out.println(
                                share.name() + ": " + share.nodeIds().size() + " and " + share.cloneIds().size()));
                        System.out.println(oci.planSweep(compartments));
                        for (String part : List.of(given).subList(5, given.length)) {
                            attempt(() -> oci.plan(wanted.dataset(oci.dataset(part)).build()));
                            attempt(() -> oci.delete(oci.dataset(part)));
                        }
                        oci.shares(compartments).stream().filter(share -> share.name().equals("plain")).forEach(Share::close);
                    }
                }

                static void attempt(Runnable call) {
                    try {
                        call.run();
                        System.out.println("accepted");
                    } catch (dev.fanfleet.core.FanfleetException e) {
                        System.out.println(e.getMessage().contains("a newer Fanfleet wrote") ? "refused" : e);
                    }
                }
            }
            """;

    @Test
    void itSeesAndReleasesPlainSharesAloneAndRefusesEveryPartAndCopy(OciSimulator cloud, @TempDir Path folder)
            throws IOException {
        try (OciStorage oci = OciStorage.builder()
                .configFile(cloud.configFile())
                .endpoint(cloud.endpoint())
                .settleTime(Duration.ZERO)
                .nodeShells(node -> command -> CommandResult.of(0, "1 5", ""))
                .build()) {
            List<String> nodes = cloud.addInstances(9);
            DatasetVolume volume = DatasetVolume.builder()
                    .name("striped")
                    .compartment(cloud.compartmentId())
                    .availabilityDomain(cloud.availabilityDomain())
                    .size(Size.gibibytes(100))
                    .parts(2)
                    .build();
            Dataset striped = oci.load(volume, Loader.instance(nodes.get(0)), Content.command("download"));
            Dataset single = oci.load(
                    volume.toBuilder().name("single").parts(1).build(),
                    Loader.instance(nodes.get(0)),
                    Content.command("download"));
            oci.copy(DatasetCopy.builder()
                    .source(single)
                    .name("copy")
                    .availabilityDomain(cloud.availabilityDomain())
                    .build());
            oci.delete(single);
            List<String> parts = cloud.leftovers();
            Dataset whole = oci.dataset(cloud.addVolume());
            Multiattach.Builder wanted = Multiattach.builder().nodes(Nodes.instances(nodes));
            oci.apply(oci.plan(wanted.name("striped").dataset(striped).build()));
            oci.apply(oci.plan(wanted.name("plain").dataset(whole).build()));
            oci.apply(oci.plan(wanted.name("tuned")
                    .minThroughputPerNode(200)
                    .tuneClones(true)
                    .build()));

            String printed = Lab.run(
                    Shell.local(),
                    Command.builder(System.getProperty("java.home") + "/bin/java")
                            .addArguments(
                                    "-cp",
                                    classPathOfFirstRelease(),
                                    Files.writeString(folder.resolve("Old.java"), PROGRAM)
                                            .toString())
                            .addArguments(
                                    cloud.configFile().toString(),
                                    cloud.endpoint().toString(),
                                    cloud.compartmentId(),
                                    nodes.get(0),
                                    whole.id())
                            .addArguments(parts)
                            .timeLimit(Duration.ofMinutes(3))
                            .build());

            assertThat(printed.lines())
                    .containsExactly(
                            "plain: 9 and 1",
                            "old: 1 and 1",
                            "No share has expired.",
                            "refused",
                            "refused",
                            "refused",
                            "refused",
                            "refused",
                            "refused");
            List<Share> shares = oci.shares(List.of(cloud.compartmentId()));
            assertThat(shares)
                    .extracting(Share::name, share -> share.nodeIds().size())
                    .containsExactly(tuple("striped", 9), tuple("tuned", 9), tuple("old", 1));
            shares.forEach(Share::close);
            assertThat(cloud.leftovers()).isEqualTo(parts);
        }
    }

    /** Its own two jars, with the libraries of this build. */
    private static String classPathOfFirstRelease() {
        Stream<String> own = Stream.of("core", "oci-storage")
                .map(module ->
                        Lab.conda("fanfleet-0.1.0") + "/" + module + "/target/fanfleet-" + module + "-0.1.0.jar");
        Stream<String> libraries = Stream.of(
                        System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(entry -> entry.endsWith(".jar")
                        && !Path.of(entry).getFileName().toString().startsWith("fanfleet-"));
        return Stream.concat(own, libraries).collect(Collectors.joining(File.pathSeparator));
    }
}
