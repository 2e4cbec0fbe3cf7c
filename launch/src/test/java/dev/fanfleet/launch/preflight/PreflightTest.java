package dev.fanfleet.launch.preflight;

import static dev.fanfleet.launch.preflight.StubHost.results;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.CommandTimeoutException;
import dev.fanfleet.core.Event;
import dev.fanfleet.core.HostUnreachableException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.time.Timekeeper;
import dev.fanfleet.launch.preflight.internal.probe.NamedCheck;
import dev.fanfleet.testkit.ScriptedShell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PreflightTest {
    private static final Check HEALTHY = echoing("healthy", Probe.of("echo fine"));

    @TempDir
    Path directory;

    private StubHost first;
    private StubHost second;

    @BeforeEach
    void makeHosts() {
        first = new StubHost(directory, "node1");
        second = new StubHost(directory, "node2");
    }

    @AfterEach
    void noThreadIsLeft() {
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("fanfleet-preflight"));
    }

    private static Check echoing(String name, Probe probe) {
        return Check.onEachHost(name, "anything", probe, Verdict::pass);
    }

    private static Check custom(Consumer<Inspection> body) {
        return new NamedCheck("custom", "anything", body);
    }

    private static Shell failing(String name, Function<Command, RuntimeException> error) {
        return ScriptedShell.named(name).on("bash", command -> {
            throw error.apply(command);
        });
    }

    @Test
    void aHostCostsAsManyRoundTripsAsTheLongestCheckHasSteps() {
        Preflight.Builder preflight = Preflight.builder().addChecks(custom(inspection -> {
            String word = inspection.probe(Probe.of("echo one")).get("node1");
            inspection
                    .probe(Probe.of("echo $1 two", word))
                    .forEach((host, output) -> inspection.report(host, Verdict.pass(output)));
        }));
        IntStream.range(0, 40).forEach(i -> preflight.addChecks(echoing("check " + i, Probe.of("echo " + i))));

        Report report = preflight.build().run(List.of(first));

        assertThat(first.roundTrips).hasValue(2);
        assertThat(report.findings())
                .extracting(Finding::found)
                .startsWith("answers", "one two", "0", "1")
                .endsWith("39");
    }

    @Test
    void equalProbesRunOnce() {
        Probe counting = Probe.of("echo >>\"$HOME/runs\"");
        Preflight.builder()
                .addChecks(echoing("a", counting), echoing("b", counting))
                .build()
                .run(List.of(first));
        assertThat(first.path("runs")).hasContent("\n");
    }

    @Test
    void aHungProbeCostsOnlyItsOwnCheckAndIsEnded() throws IOException {
        Check hung = echoing("hung", Probe.of("trap '' TERM; sleep 600 & echo $! >\"$HOME/pid\"; wait"));

        Report report = Preflight.builder()
                .addChecks(hung, HEALTHY)
                .probeTimeLimit(Duration.ofSeconds(2))
                .build()
                .run(List.of(first));

        assertThat(report.findings())
                .extracting(StubHost::result)
                .containsExactly("pass: answers", "could not check: the probe did not finish within 2 s", "pass: fine");
        assertThat(report.passed()).isFalse();
        long pid = Long.parseLong(Files.readString(first.path("pid")).strip());
        assertThat(ProcessHandle.of(pid).flatMap(process -> process.info().command()))
                .isEmpty();
    }

    @Test
    void deadHungAndBrokenHostsAreFindingsAndAreNotAskedAgain() {
        AtomicInteger calls = new AtomicInteger();
        Shell dead =
                failing("dead", command -> new HostUnreachableException("dead", "refused " + calls.incrementAndGet()));
        Shell hung = failing("hung", command -> new CommandTimeoutException("hung", command));
        Shell bashless = ScriptedShell.named("bashless").on("bash", CommandResult.of(127, "", "bash: not found"));
        Check late = custom(inspection -> {
            inspection.probe(Map.of());
            HEALTHY.inspect(inspection);
        });

        Report report = Preflight.builder().addChecks(HEALTHY, late).build().run(List.of(dead, hung, bashless, first));

        assertThat(report.problems())
                .filteredOn(finding -> finding.status() == Status.FAIL)
                .satisfiesExactly(
                        finding -> assertThat(finding.found()).contains("refused 1"),
                        finding -> assertThat(finding.found()).contains("did not finish"),
                        finding -> assertThat(finding.found()).contains("need Bash", "not found"));
        assertThat(report.problems())
                .hasSize(9)
                .noneMatch(finding -> finding.host().equals("node1"));
        assertThat(calls).hasValue(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            echo partial; echo why >&2; exit 3 | could not check: why
            exit 142                           | could not check: the probe ended with exit code 142
            head -c 1100000 <(printf %1100000s) | could not check: the probe printed more than 1 MiB
            printf "a\\0b"                     | pass: ab
            cat; echo no input                 | pass: no input
            """)
    void onlyAProbeThatSucceedsIsJudged(String script, String result) {
        assertThat(first.result(echoing("probe", Probe.of(script)))).isEqualTo(result);
    }

    @Test
    void argumentsArriveByteForByteThoughAStartUpFileTalks() {
        String awkward = "it's $(touch x) `y` \\ \"z\"\n* \u00e9\u4e16;";
        first.withFile("/rc", "echo Welcome")
                .withVariable("BASH_ENV", first.path("rc").toString());
        Check check = Check.onEachHost(
                "echo",
                "equal",
                Probe.of("printf %s \"$1|$2|$#\"", awkward, ""),
                output -> Verdict.pass("" + output.equals(awkward + "||2")));
        assertThat(first.result(check)).isEqualTo("pass: true");
    }

    @Test
    void aCheckCannotPassAHostThatDidNotAnswerOrForgetOne() {
        second.withVariable("BROKEN", "1");
        Check careless = custom(inspection -> {
            inspection.probe(Probe.of("exit ${BROKEN:-0}"));
            inspection.report("node2", Verdict.pass("surely"));
        });
        assertThat(results(careless, first, second))
                .containsExactly(
                        "could not check: the check gave no verdict",
                        "could not check: the probe ended with exit code 1");
    }

    @Test
    void aJudgeThatThrowsCostsOneHost() {
        first.withVariable("NUMBER", "7");
        Check check = Check.onEachHost(
                "number", "one", Probe.of("echo $NUMBER"), text -> Verdict.pass("" + Integer.parseInt(text)));
        assertThat(results(check, first, second))
                .satisfiesExactly(
                        result -> assertThat(result).isEqualTo("pass: 7"),
                        result ->
                                assertThat(result).startsWith("could not check").contains("NumberFormatException"));
    }

    @Test
    void aCheckThatThrowsLosesItsPassesButIsCleanedUpAfter() {
        Check broken = custom(inspection -> {
            inspection.cleanUpWith(Map.of("node1", Probe.of("rm \"$HOME/left\"")));
            inspection.probe(Map.of("node1", Probe.of("touch \"$HOME/left\"")));
            inspection.report("node1", Verdict.pass("so far"));
            throw new AssertionError("oops");
        });
        assertThat(first.result(broken)).isEqualTo("could not check: the check threw java.lang.AssertionError: oops");
        assertThat(first.path("left")).doesNotExist();
    }

    @Test
    void checksThatNeverEndAreStopped() {
        Check sleeping = custom(inspection -> Timekeeper.SYSTEM.sleep(Duration.ofHours(1)));
        Check looping =
                custom(inspection -> Stream.generate(Map::<String, Probe>of).forEach(inspection::probe));

        Report report = Preflight.builder()
                .addChecks(sleeping, looping, HEALTHY)
                .checkTimeLimit(Duration.ofSeconds(2))
                .build()
                .run(List.of(first));

        assertThat(report.findings())
                .extracting(Finding::found)
                .satisfiesExactly(
                        found -> assertThat(found).isEqualTo("answers"),
                        found -> assertThat(found).contains("own code ran for more than 2 s"),
                        found -> assertThat(found).contains("20 steps"),
                        found -> assertThat(found).isEqualTo("fine"));
    }

    @Test
    void anInterruptEndsTheRunAfterCleaningUp() throws IOException {
        Thread caller = Thread.currentThread();
        Check slow = custom(inspection -> {
            inspection.cleanUpWith(Map.of("node1", Probe.of("rm \"$HOME/left\" && touch \"$HOME/cleaned\"")));
            inspection.probe(Probe.of("echo $_scratch >\"$HOME/scratch\"; touch \"$HOME/left\"; sleep 600"));
        });
        CompletableFuture<Void> stopButton = CompletableFuture.runAsync(() -> {
            while (!Files.exists(first.path("left"))) {
                Timekeeper.SYSTEM.sleep(Duration.ofMillis(10));
            }
            caller.interrupt();
        });

        assertThatThrownBy(() -> StubHost.run(slow, first)).isInstanceOf(OperationInterruptedException.class);

        assertThat(Thread.interrupted()).isTrue();
        stopButton.join();
        assertThat(first.path("cleaned")).exists();
        assertThat(Path.of(Files.readString(first.path("scratch")).strip()))
                .isAbsolute()
                .doesNotExist();
    }

    @Test
    void aFailedCleanUpIsAWarningWithItsRemedy() {
        Finding finding = first.finding(custom(inspection -> {
            inspection.cleanUpWith(Probe.of("rmdir /no/such"));
            HEALTHY.inspect(inspection);
        }));
        assertThat(StubHost.result(finding)).isEqualTo("warn: fine, but the clean-up failed");
        assertThat(finding.remedy()).singleElement().asString().contains("rmdir /no/such");
    }

    @Test
    void theMinorityFailsAndATieFailsAll() {
        Check check = Check.sameOnAllHosts("kernel", Probe.of("echo ${KERNEL:-6.1}"));
        StubHost odd = new StubHost(directory, "node3").withVariable("KERNEL", "5.4");
        assertThat(results(check, odd, first, second))
                .containsExactly("fail: 5.4, but most hosts have 6.1", "pass: 6.1", "pass: 6.1");
        assertThat(results(check, odd, first)).allMatch(result -> result.matches("fail: .* split"));
    }

    @Test
    void adviceWarnsButNeverHidesThatNothingIsKnown() {
        Check failing = Check.onEachHost("a", "b", Probe.of(":"), output -> Verdict.fail("bad"));
        assertThat(first.result(failing.advisory())).isEqualTo("warn: bad");
        assertThat(StubHost.run(failing.advisory(), first).passed()).isTrue();
        assertThat(StubHost.run(echoing("a", Probe.of("false")).advisory(), first)
                        .passed())
                .isFalse();
    }

    @Test
    void aCheckForSomeHostsLeavesTheOthersAloneAndNoticesAMistypedName() {
        assertThat(results(HEALTHY.onlyOn(List.of("node2")), first, second))
                .containsExactly("not applicable: meant for other hosts", "pass: fine");
        assertThat(first.roundTrips).hasValue(0);
        assertThat(first.result(HEALTHY.onlyOn("nod1")))
                .startsWith("could not check")
                .contains("nod1");
    }

    @Test
    void noMoreHostsAreAskedAtOnceThanAllowedAndProgressIsHeard() {
        AtomicInteger busy = new AtomicInteger();
        List<Integer> loads = new CopyOnWriteArrayList<>();
        List<Event> events = new ArrayList<>();
        Shell counting = ScriptedShell.named("same").on("bash", command -> {
            loads.add(busy.incrementAndGet());
            CommandResult result = first.run(command);
            busy.decrementAndGet();
            return result;
        });

        Report report = Preflight.builder()
                .addChecks(HEALTHY)
                .parallelism(2)
                .listener(events::add)
                .build()
                .run(Collections.nCopies(6, counting));

        assertThat(loads).hasSize(6).allMatch(load -> load <= 2);
        assertThat(report.hosts()).startsWith("same#1", "same#2");
        assertThat(events)
                .filteredOn(event -> event.kind() == Event.Kind.PROGRESS)
                .hasSize(6)
                .last()
                .satisfies(event -> assertThat(event.completed()).hasValue(6));
    }

    @Test
    void badInputIsRefusedByName() {
        Preflight preflight = Preflight.builder().addChecks(HEALTHY).build();
        Map<String, Runnable> refusals = Map.of(
                "checks", () -> Preflight.builder().build(),
                "shells", () -> preflight.run(List.of()),
                "addresses",
                        () -> preflight.toBuilder()
                                .putAddress("typo", "::1")
                                .build()
                                .run(List.of(first)),
                "the address of a",
                        () -> preflight.toBuilder().putAddress("a", "b/22").build(),
                "probeTimeLimit",
                        () -> preflight.toBuilder()
                                .probeTimeLimit(Duration.ZERO)
                                .build(),
                "mode", () -> Checks.directoryMode("/a", "rwx"),
                "path", () -> Checks.sharedDirectory("shared"),
                "user", () -> Checks.openFiles("a b", 1),
                "port", () -> Checks.ports(0),
                "key", () -> Checks.sysctl("../x", 1));
        refusals.forEach((field, call) -> assertThatThrownBy(call::run)
                .isInstanceOf(InvalidValueException.class)
                .hasMessageStartingWith(field + " must"));
    }

    @Test
    void aRemedyThatReadsItsInputDoesNotEatTheScript() {
        Report report = Preflight.builder()
                .addChecks(mendedBy("cat"), mendedBy("touch \"$HOME/mended\""))
                .build()
                .run(List.of(first));

        CommandResult result = first.run(
                Command.builder("bash").input(report.remedyScript("node1")).build());

        assertThat(result.stdout()).isEmpty();
        assertThat(first.path("mended")).exists();
    }

    private static Check mendedBy(String command) {
        return Check.onEachHost(
                "a", "b", Probe.of(":"), output -> Verdict.fail("bad").withRemedy(command));
    }
}
