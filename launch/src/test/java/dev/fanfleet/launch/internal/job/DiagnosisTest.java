package dev.fanfleet.launch.internal.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.launch.FailureCause;
import dev.fanfleet.launch.JobState;
import dev.fanfleet.launch.JobStatus;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The messages are synthetic, in the form that their programs print. */
class DiagnosisTest {
    private static JobStatus diagnose(int code, String output) {
        return Diagnosis.withOutput(
                JobStatus.builder("1", JobState.FAILED).exitCode(code).build(), output);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            GPU_OUT_OF_MEMORY  | 1   | [rank3]: torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB
            GPU_OUT_OF_MEMORY  | 1   | RuntimeError: CUDA error: out of memory~Compile with TORCH_USE_CUDA_DSA
            GPU_OUT_OF_MEMORY  | 1   | torch.OutOfMemoryError: HIP out of memory.
            GPU_OUT_OF_MEMORY  | 1   | DistBackendError: NCCL error~Last error:~Cuda failure 2 'out of memory'
            HOST_OUT_OF_MEMORY | 1   | MemoryError
            HOST_OUT_OF_MEMORY | 1   | numpy._core._exceptions._ArrayMemoryError: Unable to allocate 9 TiB
            HOST_OUT_OF_MEMORY | 1   | RuntimeError: DataLoader worker (pid 7) is killed by signal: Killed.~RuntimeError: DataLoader worker (pid(s) 7) exited unexpectedly
            NCCL_TIMEOUT       | 134 | what():  [Rank 1] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=9)~frame #0: c10::Error::Error(c10::SourceLocation)
            MISSING_MODULE     | 1   | ModuleNotFoundError: No module named 'apex'
            MISSING_MODULE     | 1   | /opt/bin/python3.12: No module named trainer
            MISSING_MODULE     | 1   | Lmod has detected the following error: The following module(s) are unknown: "a"
            MISSING_PROGRAM    | 2   | python3: can't open file '/run/train.py': [Errno 2] No such file or directory
            MISSING_PROGRAM    | 127 | bash: line 1: exec: torchrun: not found
                               | 127 | a: error while loading shared libraries: b.so: cannot open shared object file: No such file or directory
                               | 1   | cat: data: No such file or directory
                               | 1   | ModuleNotFoundError: No module named 'apex'~going on without it~ValueError: bad shape
                               | 1   | warning: No module named 'apex', so using the slow path
                               | 137 | step 5
            """)
    void theLastErrorGivesTheCause(FailureCause cause, int code, String output) {
        assertThat(diagnose(code, output.replace('~', '\n')).cause()).isEqualTo(Optional.ofNullable(cause));
    }

    @Test
    void theLastLinesAreThoseThatATerminalWouldShow() {
        assertThat(diagnose(1, "a\r\n\n\r1%\r2%\r\n\u001b[31m  red\u001b[0m\nunfinished")
                        .lastLines())
                .containsExactly("a", "2%", "  red", "unfinished");
        assertThat(diagnose(1, "old\n" + "new\n".repeat(40)).lastLines())
                .hasSize(40)
                .containsOnly("new");
    }
}
