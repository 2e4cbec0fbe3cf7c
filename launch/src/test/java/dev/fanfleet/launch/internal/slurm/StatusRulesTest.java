package dev.fanfleet.launch.internal.slurm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.launch.FailureCause;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import dev.fanfleet.launch.internal.job.ArrayStatus;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatusRulesTest {
    private static final Map<String, ResultFile> RESULTS = Map.of(
            "success", result(0, "", false, "RUNNING None"),
            "task failed", result(7, "task 2 failed", false, "RUNNING None"),
            "srun failed", result(1, "", false, ""),
            "sigterm", result(143, "", true, ""),
            "exit 0 on cancel", result(0, "", false, "COMPLETING None"),
            "time limit", result(143, "", true, "COMPLETING TimeLimit"),
            "cut short", result(143, "cut short: task 0 got SIGTERM", true, "RUNNING None"));

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            # squeue                   ; result file     ; sacct         ; status
                                       ;                 ;               ; none
            PENDING|Resources          ;                 ;               ; pending: Resources
            RUNNING|None|0|n[1-2]      ; success         ;               ; running on n[1-2]
            PENDING|BeginTime          ; task failed     ; FAILED|7:0    ; pending: BeginTime
            NEW_STATE|None             ;                 ;               ; pending
            NEW_STATE|None|0|n1        ;                 ;               ; running on n1
            COMPLETED|None|0           ;                 ;               ; succeeded
            COMPLETED|None|3:0         ;                 ;               ; failed, exit code 3
            COMPLETED|None|0           ; cut short       ;               ; cancelled: task 0 got SIGTERM
            FAILED|NonZeroExitCode|256 ; task failed     ;               ; failed, exit code 7: task 2 failed
            FAILED|NonZeroExitCode|256 ; cut short       ;               ; cancelled: task 0 got SIGTERM
            NODE_FAIL|None|0           ; task failed     ;               ; failed: NodeDown
            CANCELLED|Priority         ;                 ;               ; cancelled
            CANCELLED|None             ; sigterm         ;               ; cancelled: Slurm stopped it
                                       ; success         ; FAILED|1:0    ; succeeded
                                       ; task failed     ; COMPLETED|0:0 ; failed, exit code 7: task 2 failed
                                       ; srun failed     ;               ; failed, exit code 1: srun exited with code 1
                                       ; time limit      ;               ; timed out: TimeLimit
                                       ; exit 0 on cancel;               ; cancelled: Slurm stopped it
                                       ; sigterm         ; PREEMPTED|0:0 ; cancelled: pre-empted
                                       ; sigterm         ; NODE_FAIL|0:0 ; failed: NodeDown
                                       ; sigterm         ; RUNNING|0:0   ; cancelled: Slurm stopped it
                                       ;                 ; COMPLETED|0:0 ; succeeded
                                       ;                 ; RUNNING|0:0   ; none
            """)
    void theThreeSourcesGiveOneStatus(String squeue, String result, String sacct, String expected) {
        Optional<JobStatus> status = StatusRules.status(
                "3",
                Optional.ofNullable(squeue)
                        .map(row -> SlurmListing.ofQueue("3|" + row).rowsOf("3").get(0)),
                Optional.ofNullable(result).map(RESULTS::get),
                Optional.ofNullable(sacct)
                        .map(row -> SlurmListing.ofAccounting("3|" + row)
                                .rowsOf("3")
                                .get(0)));

        assertThat(status.map(JobStatus::toString).orElse("Job 3 none")).isEqualTo("Job 3 " + expected);
    }

    private static ResultFile result(int code, String reason, boolean signalled, String slurm) {
        return new ResultFile(code, reason, signalled, slurm, JobTimes.UNKNOWN, false);
    }

    private static JobStatus listed(String row) {
        return StatusRules.status(
                        "3",
                        SlurmListing.ofQueue("3|" + row).rowsOf("3").stream().findFirst(),
                        Optional.empty(),
                        Optional.empty())
                .orElseThrow();
    }

    @ParameterizedTest
    @CsvSource({
        "NODE_FAIL|None, NODE_LOST",
        "BOOT_FAIL|None, NODE_LOST",
        "OUT_OF_MEMORY|None, HOST_OUT_OF_MEMORY",
        "TIMEOUT|TimeLimit, TIME_LIMIT",
        "PREEMPTED|None, PREEMPTED",
        "CANCELLED|None,",
        "PENDING|NodeDown,"
    })
    void slurmsStateGivesTheCause(String row, FailureCause cause) {
        assertThat(listed(row).cause()).isEqualTo(Optional.ofNullable(cause));
    }

    @ParameterizedTest
    @CsvSource({
        "PENDING|Resources|0||/a|b|10|20|30, 10 - -",
        "RUNNING|None|0|n1|/a|b|10|20|30, 10 20 -",
        "COMPLETED|None|0|n1|/a|b|1|2|10|20|30, 10 20 30",
        "CANCELLED|None|0||/a|b|10|30|30, 10 - 30",
        "RUNNING|None|0|n1|/a|b|2026-03-29T02:30:00|N/A|NONE, - - -"
    })
    void onlyTimesThatHaveComeAndNeedNoZoneCount(String row, String expected) {
        JobStatus status = listed(row);

        assertThat(List.of(status.submitTime(), status.startTime(), status.endTime()))
                .map(time ->
                        time.map(Instant::getEpochSecond).map(String::valueOf).orElse("-"))
                .containsExactly(expected.split(" "));
    }

    @Test
    void anArrayHasSucceededOnlyIfAllItsElementsHave() {
        JobStatus success = JobStatus.builder("3_0", JobState.SUCCEEDED).build();
        for (JobState state : JobState.values()) {
            List<JobStatus> elements =
                    List.of(success, JobStatus.builder("3_5", state).build());

            assertThat(ArrayStatus.of("3", List.of(0, 5), elements).state()).isEqualTo(state);
        }
    }

    @Test
    void anArrayHasNotEndedWhileAnElementIsPending() {
        List<JobStatus> elements = List.of(
                JobStatus.builder("3_0", JobState.FAILED).exitCode(2).build(),
                JobStatus.builder("3_1", JobState.PENDING).reason("Priority").build());

        assertThat(ArrayStatus.of("3", List.of(0, 1), elements))
                .hasToString("Job 3 pending (1 pending, 1 failed): 3_1: Priority");
    }
}
