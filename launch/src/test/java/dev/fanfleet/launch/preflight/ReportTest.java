package dev.fanfleet.launch.preflight;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Shell;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReportTest {
    private static final String HOSTILE = "<img src=x onerror=\"a()\">'$(touch pwned)\ntouch pwned";

    @TempDir
    Path directory;

    private static Report report(int hosts, int checks, BiFunction<Integer, Integer, Verdict> verdict) {
        String name = hosts < 100 ? "node%02d" : "node%04d";
        return new Report(IntStream.range(0, checks)
                .mapToObj(check -> IntStream.rangeClosed(1, hosts)
                        .mapToObj(host -> Finding.of(
                                String.format(Locale.ROOT, name, host),
                                "check " + check,
                                "much",
                                verdict.apply(host, check)))
                        .toList())
                .toList());
    }

    @Test
    void hostsWithTheSameFindingShareALine() {
        Report report = report(
                64,
                2,
                (host, check) -> check == 0
                        ? Verdict.pass(host + " GiB")
                        : host == 64
                                ? Verdict.fail("little").withRemedy("grow").withAdvice("Reboot.")
                                : Verdict.pass("much"));

        assertThat(report).hasToString("""
                Preflight failed: 2 checks on 64 hosts; 63 ready, 1 not ready

                Check    Result  Hosts        Found
                check 0  pass    node[01-64]  varies, such as 1 GiB
                check 1  pass    node[01-63]  much
                         FAIL    node64       little (wanted: much)

                To fix, as root:
                  check 1 on node64:
                    grow
                    # Reboot.""");
    }

    @ParameterizedTest
    @CsvSource({
        "NOT_APPLICABLE, true, 0",
        "PASS, true, 0",
        "WARN, true, 1",
        "COULD_NOT_CHECK, false, 1",
        "FAIL, false, 1"
    })
    void onlyEvidencePasses(Status status, boolean passed, int problems) {
        List<Verdict> verdicts = List.of(
                Verdict.notApplicable(""),
                Verdict.pass(""),
                Verdict.warn(""),
                Verdict.couldNotCheck(""),
                Verdict.fail(""));
        Verdict verdict = verdicts.stream()
                .filter(each -> each.status() == status)
                .findFirst()
                .orElseThrow();
        Report report = report(1, 1, (host, check) -> verdict);
        assertThat(report.passed()).isEqualTo(passed);
        assertThat(report.problems()).hasSize(problems);
    }

    @Test
    void aThousandHostsThatAllDifferStayReadable() {
        Report report = report(
                1024,
                12,
                (host, check) -> (host >> check & 1) == 0 ? Verdict.pass("fine") : Verdict.fail("only " + host));

        assertThat(report.toString().lines()).hasSizeLessThan(90).allMatch(line -> line.length() < 130);
        String html = report.toHtml();
        assertThat(html.split("<rect ", -1)).hasSize(1024 + 1);
        assertThat(html.substring(0, html.indexOf("</tr>")).split("<th", -1)).hasSize(1 + 1 + 10);
    }

    @Test
    void oneHostsRemedyIsNeverShownForAnother() {
        String text = report(9, 1, (host, check) -> Verdict.fail("low").withRemedy("raise " + host))
                .toString();
        assertThat(text)
                .contains("node05:\n    raise 5", "node[06-09]:\n    # Differs by host")
                .doesNotContain("raise 6");
    }

    @Test
    void hostsThatCameOutAlikeShareAColumn() {
        String html = report(
                        1024, 3, (host, check) -> host == 7 && check == 1 ? Verdict.fail("bad") : Verdict.pass("fine"))
                .toHtml();
        assertThat(html.replace("<wbr>", ""))
                .contains(">node[0001-0006,0008-1024]<", ">1,023 hosts<", ">node0007</div></th>");
        assertThat(html.split("<td class=\"ff-bad\" title", -1)).hasSize(2);
    }

    @Test
    void textStaysTextInHtml() {
        Verdict verdict = Verdict.fail(HOSTILE).withRemedy(HOSTILE).withAdvice(HOSTILE);
        Report report = new Report(List.of(IntStream.range(0, 12)
                .mapToObj(i -> Finding.of(HOSTILE + i, HOSTILE, HOSTILE, verdict))
                .toList()));
        assertThat(report.toHtml()).doesNotContain("<img", "\"a()").contains("&lt;img");
    }

    @Test
    void theScriptGoesOnAfterAFailureAndSaysWhatIsLeft() {
        List<Verdict> verdicts = List.of(
                Verdict.fail("a").withRemedy("false", "touch skipped"),
                Verdict.warn("b").withRemedy("touch mended"),
                Verdict.fail(HOSTILE).withAdvice(HOSTILE),
                Verdict.pass("d").withRemedy("touch needless"));
        String script = report(1, 4, (host, check) -> verdicts.get(check)).remedyScript("node01");

        CommandResult result = Shell.local()
                .run(Command.builder("sh")
                        .input(script)
                        .workingDirectory(directory.toString())
                        .build());

        assertThat(directory.toFile().list()).containsExactly("mended");
        assertThat(result.exitCode()).isOne();
        assertThat(result.stderr()).contains("Not fixed: check 0", "By hand: check 2", "$(touch pwned)");
    }

    @Test
    void aScriptForAnUnknownHostIsRefused() {
        assertThatThrownBy(() -> report(1, 1, (host, check) -> Verdict.pass("")).remedyScript("node1"))
                .isInstanceOf(InvalidValueException.class)
                .hasMessageContaining("node1");
    }

    @Test
    void requiringAPassThrowsWithTheProblemsAlone() {
        Report warned = report(2, 1, (host, check) -> Verdict.warn("little"));
        List<Verdict> verdicts = List.of(
                Verdict.pass("plenty"),
                Verdict.couldNotCheck("hung"),
                Verdict.fail("little").withRemedy("grow"));
        Report failed = report(3, 1, (host, check) -> verdicts.get(host - 1));

        assertThat(warned.requirePassed()).isSameAs(warned);
        assertThatThrownBy(failed::requirePassed)
                .hasMessageContainingAll("check 0", "hung", "little (wanted: much)", "grow")
                .hasMessageNotContaining("plenty")
                .isInstanceOfSatisfying(
                        PreflightFailedException.class,
                        error -> assertThat(error.hosts()).containsExactly("node02", "node03"));
    }
}
