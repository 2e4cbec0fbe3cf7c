package dev.fanfleet.launch;

import static dev.fanfleet.launch.JobFixtures.gpus;
import static dev.fanfleet.launch.JobFixtures.sh;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.InvalidValueException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a container's runtime is told, by scripts that real bash runs with stand-ins for Slurm and the runtimes. */
class ContainerTest {
    @TempDir
    Path directory;

    private StubPrograms stubs;

    @BeforeEach
    void makeStubs() {
        stubs = StubPrograms.ofCluster(directory);
    }

    private CommandResult run(Launch.Builder launch, Map<String, String> variables) {
        Map<String, String> granted = new HashMap<>(
                Map.of("CUDA_VISIBLE_DEVICES", "0", "NVIDIA_VISIBLE_DEVICES", "", "NVIDIA_DRIVER_CAPABILITIES", ""));
        granted.putAll(variables);
        CommandResult result = stubs.run(launch.build(), granted);
        assertThat(result.succeeded()).as("%s", result).isTrue();
        return result;
    }

    private static Launch.Builder in(Container.Builder container) {
        return sh("echo ran").container(container.build());
    }

    @Test
    void theHomeDirectoryAndVariablesAreReadInTheJobAndTheRestStaysText() {
        Map<String, String> node = Map.of("HOME", "/home/a b", "TMPDIR", "/local/$(id)*");
        List<String> expected = List.of(
                "/home/a b/it's `x`:/data:ro",
                "/home/a b:/me",
                "/local/$(id)*:/local/$(id)*",
                "/local/$(id)*/c:/c",
                "/$HOME/~:/d");

        for (Container.Builder container : List.of(Container.apptainer("~/a.sif"), Container.pyxis("~/a.sqsh"))) {
            run(
                    in(container
                            .addReadOnlyBind("~/it's `x`", "/data")
                            .addBind("~", "/me")
                            .addBind("$TMPDIR", "$TMPDIR")
                            .addBind("${TMPDIR}/c", "/c")
                            .addBind("/$HOME/~", "/d")),
                    node);
        }

        assertThat(stubs.arguments("apptainer")).containsSubsequence(expected).contains("/home/a b/a.sif");
        assertThat(stubs.arguments("srun"))
                .contains("--container-image=/home/a b/a.sqsh")
                .anyMatch(option -> option.endsWith("," + String.join(",", expected)));
    }

    @ParameterizedTest
    @CsvSource({
        "'', empty or not exported",
        "local, absolute path",
        "'/a,/etc', no comma",
        "/a:/b, colon",
        "'/a\nb', one line"
    })
    void aVariableThatHoldsNoPathToBindFailsTheJob(String value, String cause) {
        for (Container.Builder container : List.of(Container.apptainer("a.sif"), Container.pyxis("a"))) {
            CommandResult result =
                    stubs.run(in(container.addBind("$DISK/cache", "/cache")).build(), Map.of("DISK", value));

            assertThat(result.stdout()).isEmpty();
            assertThat(result.exitCode()).isEqualTo(1);
            assertThat(directory.resolve(".fanfleet/1001.result")).content().contains("cannot bind $DISK", cause);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"data", "~me/data", "$1", "$(id)/a", "${A:-/b}", "$A-b", "$A/$B", "~/$USER", "~/a,b", " ~/a"})
    void anyOtherPathIsRefused(String path) {
        assertThatThrownBy(() -> Container.apptainer("a.sif").addBind(path, "/data"))
                .isInstanceOf(InvalidValueException.class)
                .hasMessageStartingWith("the source of a bind must");
        assertThatThrownBy(() -> Container.apptainer("a.sif").addBind("/data", path))
                .hasMessageStartingWith("the target of a bind must");
    }

    @Test
    void aLaunchThatSetsHomeCannotAlsoUseATilde() {
        Launch.Builder launch = in(Container.docker("a").addBind("~/data", "/data"));

        assertThatThrownBy(() -> launch.putEnvironment("HOME", "/tmp").build()).hasMessageContaining("what ~ means");
    }

    @ParameterizedTest
    @CsvSource({
        "x.sqsh, ./x.sqsh",
        "images/x y.squashfs, ./images/x y.squashfs",
        "../x.sqsh, ../x.sqsh",
        "/x.sqsh, /x.sqsh",
        "ubuntu, ubuntu",
        "team/x:1.sqsh, team/x:1.sqsh",
        "registry#x.sqsh, registry#x.sqsh"
    })
    void pyxisIsToldWhichImagesAreFiles(String image, String sent) {
        run(in(Container.pyxis(image)), Map.of());

        assertThat(stubs.arguments("srun")).contains("--container-image=" + sent);
    }

    @Test
    void enrootIsAskedForTheDriverOnlyWithNvidiaDevicesAndTheImageKeepsItsCapabilities() {
        Launch.Builder launch = sh("echo \"$NVIDIA_VISIBLE_DEVICES/$NVIDIA_DRIVER_CAPABILITIES\"")
                .container(Container.pyxis("a").build());
        CommandResult withoutGpus = run(launch, Map.of());
        assertThat(withoutGpus.stdout() + withoutGpus.stderr()).isEqualTo("/\n");

        CommandResult plainImage = run(launch.devices(gpus(1)), Map.of());
        assertThat(plainImage.stdout()).isEqualTo("all/\n");
        assertThat(plainImage.stderr()).contains("NVIDIA_DRIVER_CAPABILITIES to compute,utility");

        CommandResult chosen =
                run(launch, Map.of("NVIDIA_VISIBLE_DEVICES", "2", "NVIDIA_DRIVER_CAPABILITIES", "compute,video"));
        assertThat(chosen.stdout() + chosen.stderr()).isEqualTo("2/compute,video\n");
    }

    @Test
    void aWarningReachesTorchrunsWorkersInAnImageWithoutPgrep() {
        stubs.add("pgrep", "#!/bin/sh\nexit 127\n");
        stubs.add("torchrun", """
                #!/bin/bash
                read -r _ _ _ task _ <"/proc/$PPID/stat"
                ff_is_worker=1 perl -e '$SIG{USR1} = sub { print "saved\\n"; exit }; open F, ">ready"; sleep 20' &
                until [[ -e ready ]] && ((0x$(awk '/SigCgt/ { print $2 }' "/proc/$task/status") & 0x800)); do sleep 0.05; done
                while kill -0 $! 2>/dev/null; do kill -USR1 "$task"; sleep 0.2; done
                """);
        Launch.Builder launch = Launch.builder()
                .torchrun("train.py")
                .container(Container.pyxis("a").build())
                .timeLimit(Duration.ofHours(1))
                .slurm(SlurmOptions.builder().warningTime(Duration.ofMinutes(1)).build());

        assertThat(run(launch, Map.of()).stdout()).isEqualTo("saved\n");
    }

    @Test
    void apptainerRunsASingularityContainerOnlyWhereThatCommandIsMissing() {
        // The machine may have a singularity of its own, which the script must not see.
        Launch.Builder launch = in(Container.singularity("a.sif"))
                .addSetupLines("export EXECIGNORE='/usr/*/singularity:/bin/singularity:/opt/*/singularity'");

        assertThat(run(launch, Map.of()).stdout()).isEqualTo("ran\n");
        assertThat(stubs.arguments("apptainer")).contains("a.sif");

        stubs.add("singularity", "#!/bin/sh\necho singularity\n");
        assertThat(run(launch, Map.of()).stdout()).isEqualTo("singularity\n");
    }

    @Test
    void aPulledFileIsNamedAfterItsSourceAndOptionsForGood() {
        stubs.add("apptainer", "#!/bin/bash\n[[ $1 != pull ]] || echo \"${*: -1}\" >\"${*: -2:1}\"\n");
        ImagePull.Builder pull = ImagePull.builder().directory(directory + "/");
        String hostile = "oci-archive:/a/-$(touch x) 'b'";

        List<String> files = List.of(
                pull.source("docker://localhost/a/torch:2").build().run(stubs.shell(Map.of())),
                pull.source("docker://localhost/b/torch:2").build().run(stubs.shell(Map.of())),
                pull.addOptions("--arch=arm64").build().run(stubs.shell(Map.of())),
                pull.source(hostile).build().run(stubs.shell(Map.of())));

        assertThat(files).doesNotHaveDuplicates().startsWith(directory + "/torch_2-91d1de0b0eed.sif");
        assertThat(Path.of(files.get(3))).hasContent(hostile).hasParentRaw(directory);
    }

    @Test
    void aPullNeedsTheKindOfItsSourceAndAnAbsoluteDirectory() {
        ImagePull.Builder pull = ImagePull.builder().directory("~/images");

        assertThatThrownBy(() -> pull.source("ubuntu:24.04").build()).hasMessageContaining("such as docker://");
        assertThatThrownBy(() -> pull.source("oci:a").directory("images").build())
                .hasMessageContaining("directory must be an absolute path");
    }
}
