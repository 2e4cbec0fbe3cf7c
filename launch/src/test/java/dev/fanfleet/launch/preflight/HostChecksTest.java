package dev.fanfleet.launch.preflight;

import static dev.fanfleet.launch.preflight.StubHost.findings;
import static dev.fanfleet.launch.preflight.StubHost.results;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.core.Shell;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.testkit.ScriptedShell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostChecksTest {
    @TempDir
    Path directory;

    private StubHost host(String name) {
        return new StubHost(directory, name);
    }

    @ParameterizedTest
    @CsvSource({"rhel, 7.6, PASS", "rhel, 7.60, FAIL", "rhel, 9.4, PASS", "rhel, 7.9, FAIL", "centos, 7.6, FAIL"})
    void versionsMatchPartByPart(String id, String version, Status status) {
        StubHost host = host("a")
                .owning("/etc")
                .withFile("/etc/os-release", "ID_LIKE=x\nID=\"" + id + "\"\nVERSION_ID=\"" + version + "\"\n");
        assertThat(host.result(Checks.operatingSystem("rhel", "7.6", "9")))
                .isEqualTo(status + ": " + id + " " + version);
    }

    @Test
    void theArchitectureIsOneOfThoseWanted() {
        assertThat(results(
                        Checks.architecture("x86_64", "ppc64le"),
                        host("a").printing("uname", "ppc64le"),
                        host("b").printing("uname", "aarch64")))
                .containsExactly("pass: ppc64le", "fail: aarch64");
    }

    @Test
    void onlyProgramsWithAKnownPackageAreInstalled() {
        StubHost host = host("a").with("dnf", "");
        Finding finding = host.finding(Checks.programs("bash", "wget", "docker", "cd"));
        assertThat(finding.found()).isEqualTo("no wget, docker, cd");
        assertThat(finding.remedy()).containsExactly("dnf install -y wget");
        assertThat(finding.advice()).get().asString().contains("docker");
        assertThat(host.result(Checks.programs("bash", "/bin/sh"))).isEqualTo("pass: all present");
    }

    @Test
    void headersMustBeThoseOfTheRunningKernel() {
        StubHost host = host("a")
                .owning("/usr/src")
                .withFile("/usr/src/kernels/3.10.0-1062/Makefile", "")
                .with("yum", "");
        assertThat(host.printing("uname", "3.10.0-1062").result(Checks.kernelHeaders()))
                .isEqualTo("pass: 3.10.0-1062");
        assertThat(host.printing("uname", "3.10.0-957")
                        .finding(Checks.kernelHeaders())
                        .remedy())
                .containsExactly("yum install -y kernel-devel-3.10.0-957");
    }

    @ParameterizedTest
    @CsvSource({"262144, PASS", "262143, FAIL", "18446744073692774399, PASS", "1 2 3, COULD_NOT_CHECK"})
    void aKernelSettingIsComparedAsANumber(String value, Status status) {
        StubHost host = host("a").owning("/proc/sys").withFile("/proc/sys/vm/max_map_count", value + "\n");
        assertThat(host.finding(Checks.sysctl("vm.max_map_count", 262_144)).status())
                .isEqualTo(status);
    }

    @Test
    void aSettingThatDoesNotExistIsNotAPass() {
        assertThat(host("a").result(Checks.sysctl("vm.no_such_setting", 0)))
                .startsWith("could not check")
                .contains("No such file");
    }

    private StubHost withLimits(String ulimit) {
        StubHost host = host("a").withFile("/rc", ulimit);
        return host.withVariable("BASH_ENV", host.path("rc").toString());
    }

    @Test
    void theSoftLimitCountsAndTheRemedyNeverLowersTheHardOne() throws IOException {
        StubHost host = withLimits("ulimit -Sn 256; ulimit -Hn 1000")
                .owning("/etc")
                .withFile("/etc/security/limits.d/.keep", "");
        String user = System.getProperty("user.name");
        assertThat(host.result(Checks.openFiles(256))).isEqualTo("pass: soft 256, hard 1000");

        Report report = StubHost.run(Checks.openFiles(512), host);

        assertThat(host.mend(report).exitCode()).isZero();
        assertThat(Files.readAllLines(
                        host.path("etc/security/limits.d/zzz-fanfleet-" + user + "-nofile-000000000512.conf")))
                .containsExactly(user + " soft nofile 512", user + " hard nofile 1000");
    }

    @Test
    void processesAndLockedMemoryAreReadInTheirOwnUnits() {
        StubHost host = withLimits(
                "ulimit -l 32; ulimit() { if [[ $2 == -u ]]; then echo unlimited; else builtin ulimit \"$@\"; fi; }");
        assertThat(host.result(Checks.processes(65_536))).isEqualTo("pass: unlimited");
        assertThat(host.result(Checks.lockedMemory(Size.kibibytes(32)))).isEqualTo("pass: 32 KiB");
        assertThat(host.result(Checks.lockedMemory(Size.bytes(32 * 1024 + 1)))).isEqualTo("fail: 32 KiB");
        assertThat(host.finding(Checks.unlimitedLockedMemory()).remedy())
                .singleElement()
                .asString()
                .contains("hard memlock unlimited");
    }

    @Test
    void insideAJobTheAdviceIsAboutSlurm() {
        Finding finding =
                withLimits("ulimit -l 32").withVariable("SLURM_JOB_ID", "7").finding(Checks.unlimitedLockedMemory());
        assertThat(finding.remedy()).isEmpty();
        assertThat(finding.advice()).get().asString().contains("LimitMEMLOCK", "PropagateResourceLimitsExcept");
    }

    @Test
    void anUnknownUserFails() {
        assertThat(host("a").result(Checks.openFiles("no-such-user", 1))).isEqualTo("fail: no user no-such-user");
    }

    private StubHost withAlice(String name, int uid, int gid) {
        return host(name)
                .owning("/etc/passwd")
                .withFile("/etc/passwd", "alice:x:\n")
                .with("id", "case $1 in -u) echo " + uid + ";; -g) echo " + gid + ";; *) echo staff;; esac");
    }

    @Test
    void aMissingUserIsCreatedButNoScriptRenumbersOne() {
        List<Finding> findings = findings(
                Checks.sameUser("alice"),
                withAlice("a", 1001, 50),
                withAlice("b", 1001, 50),
                withAlice("c", 1001, 60),
                host("d").with("id", "exit 1"));

        assertThat(findings)
                .extracting(StubHost::result)
                .containsExactly(
                        "pass: uid 1001, gid 50",
                        "pass: uid 1001, gid 50",
                        "fail: uid 1001, gid 60, but most hosts have uid 1001, gid 50",
                        "fail: no user alice");
        assertThat(findings.get(2).remedy()).isEmpty();
        assertThat(findings.get(2).advice()).get().asString().contains("groupmod -g 50 staff");
        assertThat(findings.get(3).remedy()).last().asString().endsWith("useradd -m -u 1001 -g 50 alice");
    }

    @Test
    void portsAreNeverTriedAtAnAddressThatLeadsEachHostToItself() {
        assertThat(results(Checks.ports(5000), host("localhost"), host("localhost.localdomain")))
                .allMatch(result -> result.startsWith("could not check: other hosts cannot reach it as localhost"));
    }

    /** Without its built-in clock, Bash asks {@code date}. */
    private StubHost withClock(String name, int secondsAhead) {
        StubHost host = host(name).withFile("/rc", "unset EPOCHREALTIME");
        return host.withVariable("BASH_ENV", host.path("rc").toString())
                .with("date", "echo $(($(/bin/date +%s) + " + secondsAhead + "))");
    }

    @Test
    void theOddClockFailsEvenWhenThisMachineIsWrongToo() {
        assertThat(results(
                        Checks.clockSkew(Duration.ofSeconds(60)),
                        withClock("a", 3600),
                        withClock("b", 3600),
                        withClock("c", 3600),
                        withClock("d", 3000)))
                .satisfiesExactly(
                        a -> assertThat(a).isEqualTo("pass: within 60 s"),
                        b -> assertThat(b).isEqualTo("pass: within 60 s"),
                        c -> assertThat(c).isEqualTo("pass: within 60 s"),
                        d -> assertThat(d).matches("fail: at least (9|10) min.* behind"));
    }

    @Test
    void thisMachineSettlesTwoClocks() {
        assertThat(findings(Checks.clockSkew(Duration.ofSeconds(60)), withClock("a", 600), host("b")))
                .extracting(Finding::status)
                .containsExactly(Status.FAIL, Status.PASS);
    }

    @Test
    void aSlowLinkIsNotTakenForSkew() {
        StubHost host = host("a");
        Shell slow = command -> {
            Timekeeper.SYSTEM.sleep(Duration.ofMillis(200));
            return host.run(command);
        };
        assertThat(results(Checks.clockSkew(Duration.ofMillis(50)), slow))
                .containsExactly("could not check: round trips are too slow to measure the skew");
    }

    @Test
    void aUserOfADirectoryServiceIsNotMadeLocally() {
        Finding finding = findings(
                        Checks.sameUser("alice"),
                        host("b").with("id", "exit 1"),
                        withAlice("a", 1001, 50).withFile("/etc/passwd", "alice2:x:\n"))
                .get(0);

        assertThat(finding.remedy()).isEmpty();
        assertThat(finding.advice()).get().asString().contains("directory service");
    }

    @Test
    void aNewUserNeverJoinsAnotherGroupThatHasTheNumber() {
        StubHost lacking = host("b")
                .with("id", "exit 1")
                .withReal("cut")
                .with("groupadd", "exit 4")
                .with("useradd", "touch \"$HOME/made\"");
        Report report = StubHost.run(Checks.sameUser("alice"), withAlice("a", 1001, 50), lacking);

        assertThat(lacking.printing("getent", "docker:x:50:").mend(report).stderr())
                .contains("Not fixed");
        assertThat(lacking.path("made")).doesNotExist();
        assertThat(lacking.printing("getent", "staff:x:50:").mend(report).exitCode())
                .isZero();
        assertThat(lacking.path("made")).exists();
    }

    @Test
    void whoLogsInAsAnotherUserIsNotToldToRenumberIt() {
        StubHost root = host("c").with("id", "case $1 in -u | -g) echo 0;; *) echo root;; esac");

        assertThat(findings(Checks.sameUser(), root, withAlice("a", 1001, 50), withAlice("b", 1001, 50))
                        .get(0)
                        .advice())
                .hasValue("Log in as the same user on all hosts.");
    }

    @Test
    void aKernelSettingIsNotLoweredByALaterRemedy() {
        StubHost host = host("a")
                .owning("/proc/sys")
                .owning("/etc")
                .withFile("/etc/sysctl.d/.keep", "")
                .withFile("/proc/sys/vm/x", "1\n")
                .with("sysctl", "sed 's/.*= //' \"$2\" >\"$HOME/proc/sys/vm/x\"");
        Report report = Preflight.builder()
                .addChecks(Checks.sysctl("vm.x", 100), Checks.sysctl("vm.x", 20))
                .build()
                .run(List.of(host));

        assertThat(host.mend(report).exitCode()).isZero();

        assertThat(host.result(Checks.sysctl("vm.x", 100))).isEqualTo("pass: 100");
        assertThat(host.path("etc/sysctl.d/zzz-fanfleet-vm.x.conf")).hasContent("vm.x = 100");
    }

    /** A host that runs nothing. */
    private static Shell named(String name) {
        return ScriptedShell.named(name);
    }

    @Test
    void portsAreNotTriedAtAnAddressThatHostsShareOrThatNamesNone() {
        assertThat(results(
                        Checks.ports(5000),
                        named("gateway:2201"),
                        named("gateway:2202"),
                        named("0.0.0.0"),
                        named("::")))
                .allMatch(result -> result.startsWith("could not check: other hosts cannot reach it as"));
    }

    @Test
    void thisMachineAloneHasNoPortsToCheck() {
        assertThat(host("localhost").result(Checks.ports(5000))).isEqualTo("not applicable: there is no other host");
        assertThat(host("a").result(Checks.ports(List.of("typo"), 5000)))
                .startsWith("could not check: host must be one of");
    }
}
