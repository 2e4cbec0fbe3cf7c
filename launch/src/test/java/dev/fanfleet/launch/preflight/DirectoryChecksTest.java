package dev.fanfleet.launch.preflight;

import static dev.fanfleet.launch.preflight.StubHost.results;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.HostUnreachableException;
import dev.fanfleet.core.Mount;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DirectoryChecksTest {
    private static final String ME = System.getProperty("user.name");

    @TempDir
    Path directory;

    private StubHost host(String name) {
        return new StubHost(directory, name);
    }

    /** A host on which {@code /scratch} leads to the given directory. */
    private StubHost mounting(String name, String export) throws IOException {
        StubHost host = host(name).owning("/scratch");
        Files.createSymbolicLink(host.path("scratch"), Files.createDirectories(directory.resolve(export)));
        return host;
    }

    @Test
    void aDirectoryThatOnlyLooksSharedFailsAndNoFileIsLeft() throws IOException {
        assertThat(results(
                        Checks.sharedDirectory("/scratch"),
                        mounting("a", "local"),
                        mounting("b", "nfs"),
                        mounting("c", "nfs"),
                        host("d").owning("/scratch")))
                .containsExactly(
                        "fail: sees no other host's file",
                        "pass: shared by 2 hosts",
                        "pass: shared by 2 hosts",
                        "fail: missing");
        assertThat(directory.resolve("nfs")).isEmptyDirectory();
        assertThat(directory.resolve("local")).isEmptyDirectory();
    }

    @Test
    void twoIslandsOfOneSizeBothFail() throws IOException {
        assertThat(results(
                        Checks.sharedDirectory("/scratch"),
                        mounting("a", "x"),
                        mounting("b", "x"),
                        mounting("c", "y"),
                        mounting("d", "y")))
                .containsOnly("fail: shares it with only 1 other host");
    }

    @Test
    void aFileThatIsListedMustAlsoBeRead() throws IOException {
        assertThat(results(
                        Checks.sharedDirectory("/scratch"),
                        mounting("a", "nfs"),
                        mounting("b", "nfs").with("cat", "[ $# = 0 ] && exec /bin/cat; echo stale")))
                .containsExactly("pass: shared by 2 hosts", "fail: lists other hosts' files, but cannot read them");
    }

    @Test
    void theFileOfAHostThatDiesIsRemovedByTheOthers() throws IOException {
        StubHost doomed = mounting("c", "nfs");
        Shell dying = command -> {
            if (doomed.roundTrips.get() > 0) {
                throw new HostUnreachableException("c", "gone");
            }
            return doomed.run(command);
        };
        assertThat(results(Checks.sharedDirectory("/scratch"), mounting("a", "nfs"), mounting("b", "nfs"), dying))
                .containsExactly(
                        "pass: shared by 3 hosts",
                        "pass: shared by 3 hosts",
                        "could not check: the host did not answer");
        assertThat(directory.resolve("nfs")).isEmptyDirectory();
    }

    @Test
    void oneHostAloneProvesNothing() throws IOException {
        StubHost host = mounting("a", "nfs");
        assertThat(host.result(Checks.sharedDirectory("/scratch"))).isEqualTo("not applicable: there is no other host");
        assertThat(results(Checks.sharedDirectory("/scratch"), host, host("b").owning("/scratch")))
                .startsWith("could not check: no other host could write there");
    }

    @Test
    void probeFilesDoNotCountAgainstEmptiness() throws IOException {
        StubHost host = mounting("a", "nfs")
                .withFile("/scratch/.fanfleet-preflight-x", "")
                .withFile("/scratch/lost+found/y", "");
        assertThat(host.result(Checks.emptyDirectory("/scratch"))).isEqualTo("pass: empty");

        Finding finding = host.withFile("/scratch/.hidden", "").finding(Checks.emptyDirectory("/scratch"));

        assertThat(StubHost.result(finding)).isEqualTo("fail: holds \".hidden\"");
        assertThat(finding.remedy()).isEmpty();
    }

    @Test
    void theRemedyMakesADirectoryWithAnAwkwardNameAndCanRunTwice() {
        String path = directory + "/it's $(touch x) *;#";
        StubHost host = host("a");
        Preflight preflight = Preflight.builder()
                .addChecks(
                        Checks.directoryMode(path, "1733"),
                        Checks.directoryOwner(path, ME),
                        Checks.writableDirectory(path))
                .addChecks(
                        Checks.emptyDirectory(path),
                        Checks.freeSpace(path, Size.bytes(1)),
                        Checks.readableDirectory(path, ME))
                .build();
        Report before = preflight.run(List.of(host));
        assertThat(before.problems()).hasSize(6).extracting(Finding::found).containsOnly("missing");
        assertThat(Path.of(path)).doesNotExist();

        assertThat(host.mend(before).exitCode()).isZero();
        assertThat(host.mend(before).exitCode()).isZero();

        assertThat(preflight.run(List.of(host)).problems()).isEmpty();
        assertThat(Path.of(path)).isEmptyDirectory();
    }

    @Test
    void theModeRemedyClearsTheSetGroupIdBit() {
        StubHost host = host("a");
        String path = host.path("bin").toString();
        host.run(Command.of("chmod", "2755", path));
        Report report = StubHost.run(Checks.directoryMode(path, "755"), host);
        assertThat(report.problems()).extracting(Finding::found).containsExactly("2755");

        host.mend(report);

        assertThat(host.result(Checks.directoryMode(path, "755"))).isEqualTo("pass: 755");
    }

    @Test
    void wrongDirectoriesFailAndHiddenOnesAreUnchecked() {
        StubHost host = host("a").withFile("/file", "");
        String path = directory.toString();
        assertThat(host.result(Checks.directoryOwner(path, "someone-else"))).isEqualTo("fail: " + ME);
        assertThat(host.finding(Checks.freeSpace(path, Size.tebibytes(1_000_000)))
                        .status())
                .isEqualTo(Status.FAIL);
        assertThat(host.finding(Checks.writableDirectory("/proc")).status()).isEqualTo(Status.FAIL);
        assertThat(host.result(Checks.emptyDirectory(host.path("file").toString())))
                .isEqualTo("fail: not a directory");
        assertThat(host.with("stat", "echo Stale file handle >&2; exit 1").result(Checks.emptyDirectory(path)))
                .isEqualTo("could not check: Stale file handle");
    }

    @Test
    void aMountNeedsItsDataItsMarkerAndToBeReadOnly() throws IOException {
        StubHost host = mounting("a", "volume").printing("findmnt", "ro,relatime\nrw,errors=remount-ro");
        Check check = Checks.mount(Mount.builder()
                .dataset("images")
                .path("/scratch")
                .marker("/scratch/manifest", "id=1")
                .build());

        assertThat(host.result(check)).isEqualTo("fail: an empty directory");
        assertThat(host.withFile("/scratch/manifest", "id=12\n").result(check))
                .isEqualTo("fail: other data, without the dataset's marker");
        assertThat(host.withFile("/scratch/manifest", "v=1\nid=1\n").result(check))
                .isEqualTo("fail: mounted read-write");
        assertThat(host.with("findmnt", "exit 1").result(check)).startsWith("could not check");
        assertThat(host.printing("findmnt", "ro,nouuid").result(check)).isEqualTo("pass: present and read-only");
    }

    @Test
    void aForgottenMountIsMountedUnlessThatWouldHideFiles() {
        StubHost host = host("a").with("mountpoint", "exit 1");
        String point = host.path("export").toString();
        host.printing("findmnt", point);
        Check check = Checks.writableDirectory(point + "/results");
        assertThat(host.finding(check).remedy())
                .containsExactly("mkdir -p " + point, "mountpoint -q " + point + " || mount " + point);

        Finding finding = host.withFile("/export/run/checkpoint", "").finding(check);

        assertThat(finding.remedy()).isEmpty();
        assertThat(finding.advice()).get().asString().contains("would hide");
    }

    @Test
    void theParentsOfANewDirectoryCanBeEnteredWhateverRootsUmask() {
        StubHost host = host("a");
        String script = StubHost.run(Checks.readableDirectory(directory + "/parent/child"), host)
                .remedyScript("a");

        host.run(Command.of("sh", "-c", "umask 077\n" + script));

        assertThat(host.result(Checks.directoryMode(directory + "/parent", "755")))
                .isEqualTo("pass: 755");
    }
}
