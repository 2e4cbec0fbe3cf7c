package dev.fanfleet.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.InvalidValueException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Job arrays at and past the limit on their elements. */
class LargeArrayTest {
    private static final String RECORDS = "/scratch/a-project/a-user/experiments/a-sweep/.fanfleet/" + "0".repeat(32);

    @ParameterizedTest
    @ValueSource(strings = {"0-4000000", "0-999999%10", "0-100000", "1-60000,100001-160000"})
    void tooManyElementsAreRefusedByName(String indices) {
        assertThatThrownBy(SlurmOptions.builder().array(indices)::build)
                .isInstanceOf(InvalidValueException.class)
                .hasMessageContainingAll("array", "100,000 elements");
    }

    @Test
    void theLimitIsOnElementsAndNotOnIndices() {
        assertThat(SlurmOptions.builder().array("41-4000000:40").build().array())
                .isPresent();
    }

    /** Slurm still lists half of the elements, and also another job's far larger array under the same id. */
    @Test
    void theLargestArrayFitsASmallHeap(@TempDir Path directory) {
        StubPrograms stubs = StubPrograms.ofCluster(directory);
        stubs.add("squeue", """
                #!/bin/sh
                echo '3_[200000-4000000]|PENDING|None|0||/home/other/job.sh|other'
                seq -f '3_%%.0f|COMPLETED|None|0|gpu[01-02]|%s/job.sbatch|a' 50001 100000
                """.formatted(RECORDS));
        stubs.add("grep", """
                #!/bin/sh
                for id in $(seq 100000); do
                  for line in 'fanfleet-result 1' 'exit 0' 'reason ' 'signal ' 'slurm RUNNING None'; do
                    echo "%s/3_$id.result:$line"
                  done
                done
                """.formatted(RECORDS));

        assertThat(SmallHeapJvm.run(Waiter.class, directory.toString()).stdout())
                .contains("(100000 succeeded)", "100000 elements, 0 bytes");
    }

    static final class Waiter {
        private Waiter() {}

        public static void main(String[] arguments) {
            Slurm slurm = Slurm.on(new StubPrograms(Path.of(arguments[0])).shell(Map.of()));
            String handle = "fanfleet-slurm:1:id=3&name=a&array=1-100000&output=" + arguments[0] + "/%25j.out&records="
                    + RECORDS;
            System.out.println(slurm.job(handle).await());
            Job array = slurm.job(handle);
            System.out.println(
                    array.elements().size() + " elements, " + array.output().length() + " bytes");
        }
    }
}
