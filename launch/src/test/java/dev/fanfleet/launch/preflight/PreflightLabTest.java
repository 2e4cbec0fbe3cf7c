package dev.fanfleet.launch.preflight;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Mount;
import dev.fanfleet.core.Shell;
import dev.fanfleet.testkit.lab.Lab;
import dev.fanfleet.testkit.lab.SlurmLab;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real hosts over real SSH, each with a network, an /etc and a /srv of its own. */
@Tag("lab")
class PreflightLabTest {
    private static final List<String> HOSTS = List.of("head", "node1", "node2", "node3", "node4");
    private static final String SET_UP = """
            set -e
            [ "$(readlink /proc/self/ns/mnt)" != "$2" ] # never on this machine's own mounts
            mkdir /run/etc
            cp -a /etc/. /run/etc
            mount --bind /run/etc /etc
            mount -t tmpfs -o mode=755 srv /srv
            mkdir /srv/shared
            install -d -m 1733 -o 4200 /srv/results
            mount --bind "$1" /srv/shared
            echo "$1 /srv/shared none bind 0 0" >/etc/fstab
            echo 'trainer:x:4200:4200::/:/bin/sh' >>/etc/passwd
            echo 'trainer:*:20000::::::' >>/etc/shadow
            echo 'trainer:x:4200:' >>/etc/group
            echo 'trainer - nofile 4096' >/etc/security/limits.d/10-site.conf
            """;

    @TempDir
    Path export;

    private SlurmLab lab;
    private Map<String, Shell> shells;

    @BeforeEach
    void startHosts() {
        lab = SlurmLab.start(4);
        shells = new LinkedHashMap<>();
        HOSTS.forEach(host -> shells.put(host, lab.shell(host)));
        Lab.run("chown", "4200", export.toString());
        Lab.run("chmod", "755", export.toString());
        String outside = Lab.run("readlink", "/proc/self/ns/mnt").strip();
        shells.values().forEach(shell -> Lab.run(shell, "sh", "-c", SET_UP, "set-up", export.toString(), outside));
    }

    @AfterEach
    void stopHosts() {
        lab.close();
    }

    private String on(String host, String script) {
        return Lab.run(shells.get(host), "bash", "-ec", script);
    }

    private Report run(Preflight preflight) {
        return preflight.run(List.copyOf(shells.values()));
    }

    private static List<String> failures(Report report) {
        return report.problems().stream()
                .filter(finding -> !finding.found().equals("the host did not answer"))
                .map(finding -> finding.host() + ", " + finding.check() + ", " + StubHost.result(finding))
                .toList();
    }

    @Test
    void plantedFaultsGiveExactlyTheirFindingsAndTheScriptsMendThem() {
        Preflight preflight = Preflight.builder()
                .addChecks(Checks.sameUser("trainer"), Checks.openFiles("trainer", 4096), Checks.ports(5000, 9243))
                .addChecks(Checks.sharedDirectory("/srv/shared"), Checks.directoryMode("/srv/results", "1733"))
                .addChecks(Checks.writableDirectory("/srv/results", "trainer"), Checks.emptyDirectory("/srv/shared"))
                .addChecks(Checks.clockSkew(Duration.ofSeconds(30)), Checks.rootOrSudo())
                .build();
        assertThat(run(preflight).problems()).isEmpty();

        on("node1", "sed -i s/trainer:x:4200/trainer:x:4300/ /etc/passwd");
        on("node2", "echo 'trainer soft nofile 512' >/etc/security/limits.d/20-low.conf");
        on("node3", "umount /srv/shared; chmod 777 /srv/results");
        on(
                "node2",
                "ip rule add pref 1 iif eth0 ipproto tcp dport 9243 blackhole; ip rule add pref 2 lookup local; ip rule del pref 0");
        ProcessHandle.of(lab.pid("node4")).orElseThrow().destroyForcibly();
        shells.put("node4", lab.shell("node4"));

        Report report = run(preflight);

        assertThat(failures(report))
                .satisfiesExactly(
                        dead -> assertThat(dead).startsWith("node4, reachable, fail: Cannot run commands on node4"),
                        ids -> assertThat(ids)
                                .isEqualTo(
                                        "node1, ids of trainer, fail: uid 4300, gid 4200, but most hosts have uid 4200, gid 4200"),
                        limit -> assertThat(limit).isEqualTo("node2, open files of trainer, fail: soft 512, hard 4096"),
                        port -> assertThat(port).isEqualTo("node2, ports, fail: 9243 closed (no answer)"),
                        shared -> assertThat(shared)
                                .isEqualTo(
                                        "node3, /srv/shared shared, fail: sees no other host's file; /srv/shared is in /etc/fstab but not mounted"),
                        mode -> assertThat(mode).isEqualTo("node3, /srv/results mode, fail: 777"));
        assertThat(report.findings())
                .filteredOn(finding -> finding.host().equals("node4"))
                .allMatch(report.problems()::contains);
        assertThat(export).isEmptyDirectory();
        assertThat(on("node3", "ls -A /srv/shared /dev/shm; ss -Hltn '( sport = 5000 )'"))
                .doesNotContain("fanfleet", "5000");

        for (String host : List.of("node2", "node3", "node3")) {
            String script = report.remedyScript(host);
            Lab.run(
                    Shell.local(),
                    Command.builder("shellcheck")
                            .addArguments("-")
                            .input(script)
                            .build());
            CommandResult result =
                    shells.get(host).run(Command.builder("sh").input(script).build());
            assertThat(result.stderr()).doesNotContain("Not fixed");
        }

        assertThat(failures(run(preflight)))
                .extracting(line -> line.replaceFirst(", fail.*", ""))
                .containsExactly("node4, reachable", "node1, ids of trainer", "node2, ports");
        assertThat(on("node3", "findmnt -n /srv/shared").lines()).hasSize(1);
    }

    @Test
    void aPortIsBlamedOnWhoeverIsAtFault() {
        on("node1", "ip rule add to 10.77.0.254 ipproto tcp dport 7000 prohibit");
        String service =
                "setsid perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new(Listen => 9, LocalAddr => shift) or die;"
                        + " fork and exit; close STDOUT; close STDERR; sleep 600' ";
        on("node2", service + "127.0.0.1:7000");
        on("node3", service + "0.0.0.0:7000");
        on("node4", "mount --bind /dev/null /usr/bin/perl"); // leaves the Python listener

        assertThat(failures(
                        run(Preflight.builder().addChecks(Checks.ports(7000)).build())))
                .containsExactly(
                        "node1, ports, fail: cannot reach head on 7000, though others can",
                        "node2, ports, fail: 7000 closed (Connection refused)");
        assertThat(failures(run(Preflight.builder()
                        .addChecks(Checks.ports(List.of("node3", "node4"), 7000))
                        .build())))
                .isEmpty();
        assertThat(failures(run(Preflight.builder()
                        .addChecks(Checks.ports(List.of("node3"), 7000))
                        .putAddress("node3", "10.77.0.2")
                        .build())))
                .containsExactly("node3, ports, fail: 7000 closed (Connection refused)");
    }

    @Test
    void anOrdinaryUserChecksOthersOnlyThroughSudo() {
        on("node1", "echo 'opc:x:4400:4400::/:/bin/sh' >>/etc/passwd; echo 'opc:*:20000::::::' >>/etc/shadow");
        Shell opc = command -> shells.get("node1")
                .run(Command.builder("setpriv")
                        .addArguments("--reuid=4400", "--regid=4400", "--clear-groups", command.program())
                        .addArguments(command.arguments())
                        .input(command.input())
                        .workingDirectory("/")
                        .build());
        Preflight preflight = Preflight.builder()
                .addChecks(
                        Checks.rootOrSudo(), Checks.openFiles("trainer", 4096), Checks.sharedDirectory("/srv/shared"))
                .addChecks(Checks.writableDirectory("/srv/shared"), Checks.writableDirectory("/srv/shared", "trainer"))
                .build();
        Supplier<List<String>> results = () -> preflight.run(List.of(opc, shells.get("node2"))).findings().stream()
                .filter(finding -> !finding.host().equals("node2"))
                .skip(1)
                .map(StubHost::result)
                .toList();

        assertThat(results.get())
                .containsExactly(
                        "fail: neither",
                        "could not check: acting as trainer needs root or passwordless sudo",
                        "could not check: cannot write a probe file: Permission denied",
                        "fail: Permission denied",
                        "could not check: acting as trainer needs root or passwordless sudo");

        on("node1", "echo 'opc ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/opc");

        assertThat(results.get())
                .containsExactly(
                        "pass: passwordless sudo",
                        "pass: 4096",
                        "pass: shared by 2 hosts",
                        "fail: Permission denied",
                        "pass: writable");
        assertThat(export).isEmptyDirectory();

        on("node1", "touch /srv/results/shard");
        assertThat(StubHost.results(
                        Checks.mount(Mount.builder()
                                .dataset("closed")
                                .path("/srv/results")
                                .build()),
                        opc))
                .containsExactly("could not check: cannot read /srv/results");
    }

    @Test
    void everyProbeOfTheWmlProfileRunsOnARealHost() {
        WmlAccelerator site = WmlAccelerator.builder()
                .administrator("trainer")
                .addManagementHosts("head")
                .sharedDirectory("/srv/shared")
                .resultDirectory("/srv/results")
                .dataDirectory("/srv")
                .build();

        Report report =
                run(Preflight.builder().addChecks(Profiles.wmlAccelerator(site)).build());

        assertThat(report.problems()).noneMatch(finding -> finding.status() == Status.COULD_NOT_CHECK);
        assertThat(report.problems())
                .as("%s", report)
                .extracting(Finding::check)
                .contains("repositories", "open files of trainer")
                .doesNotContain("ports", "ids of trainer")
                .noneMatch(check -> check.startsWith("/srv") && !check.endsWith("free space"));
        Lab.run(
                Shell.local(),
                Command.builder("shellcheck")
                        .addArguments("-")
                        .input(report.remedyScript("head"))
                        .build());
    }

    @Test
    void aRealMountMustBeReadOnly() {
        on("node1", "touch /srv/shared/shard; mount -o remount,bind,ro /srv/shared");
        on("node3", "umount /srv/shared");
        Check check = Checks.mount(
                Mount.builder().dataset("images").path("/srv/shared").build());
        assertThat(StubHost.results(check, shells.get("node1"), shells.get("node2"), shells.get("node3")))
                .containsExactly("pass: present and read-only", "fail: mounted read-write", "fail: an empty directory");
    }

    @Test
    void anotherUsersLimitIsThatOfALoginAndTheHighestRemedyBeatsTheSitesFiles() {
        // Without the module, a limit is inherited, as it is outside Debian when no line names the user.
        on("node1", "sed -i /pam_limits/d /etc/pam.d/runuser; prlimit --pid $(pgrep -ox sshd) --nproc=7000:");
        Shell raised = command -> shells.get("node1")
                .run(Command.builder("prlimit")
                        .addArguments("--nproc=9000:", command.program())
                        .addArguments(command.arguments())
                        .input(command.input())
                        .build());
        assertThat(StubHost.run(Checks.processes(8000), raised).passed()).isTrue();
        assertThat(StubHost.results(Checks.processes("trainer", 8000), raised))
                .singleElement()
                .asString()
                .startsWith("fail: soft 7000");

        on("node2", "echo 'trainer - nofile 512' >/etc/security/limits.d/trainer.conf");
        Preflight preflight = Preflight.builder()
                .addChecks(Checks.openFiles("trainer", 2000), Checks.openFiles("trainer", 900))
                .build();
        List<Shell> node2 = List.of(shells.get("node2"));
        Report report = preflight.run(node2);
        assertThat(report.problems()).hasSize(2);

        on("node2", report.remedyScript("node2"));

        assertThat(preflight.run(node2).problems()).isEmpty();
    }
}
