package dev.fanfleet.launch;

import static dev.fanfleet.launch.JobFixtures.LIMIT;
import static dev.fanfleet.launch.JobFixtures.sh;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.Shell;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Logs that are too long to be held whole. */
class LargeLogTest {
    private static final int MEBIBYTE = 1 << 20;

    @TempDir
    Path directory;

    private static Job array(String directory, int elements) {
        Shell shell = command -> command.arguments().contains("squeue")
                ? CommandResult.of(0, "3|RUNNING|None\n", "")
                : Shell.local().run(command);
        return Slurm.on(shell)
                .job("fanfleet-slurm:1:id=3&name=a&array=1-" + elements + "&output=" + directory + "/%25j.out&records="
                        + directory + "/" + "0".repeat(32));
    }

    /** Most of the file is a hole. The block character makes Java take two bytes for each character of the log. */
    private void writeLog(int index, long bytes, int emptyLines) throws IOException {
        byte[] end = ("\n".repeat(emptyLines) + "\n█ end of " + index + "\n").getBytes(UTF_8);
        try (RandomAccessFile file = new RandomAccessFile(directory + "/3_" + index + ".out", "rw")) {
            file.seek(bytes - end.length);
            file.write(end);
        }
    }

    @ParameterizedTest
    @CsvSource({"20, 17000000, 500000", "2, 17000000, 0", "2000, 17000000, 0"})
    void anArraysOutputAndCardFitASmallHeap(int elements, int bytes, int emptyLines) throws IOException {
        for (int index = 1; index <= elements; index++) {
            writeLog(index, bytes, emptyLines);
        }

        assertThat(SmallHeapJvm.run(Reader.class, directory.toString(), "" + elements)
                        .stdout())
                .isEqualTo(elements + " ends, " + elements + " cuts, card true\n");
    }

    static final class Reader {
        private Reader() {}

        public static void main(String[] arguments) {
            Job array = array(arguments[0], Integer.parseInt(arguments[1]));
            boolean card = array.toHtml().contains("end of " + arguments[1]);
            String output = array.output();
            System.out.println(
                    count(output, " end of ") + " ends, " + count(output, "are left out") + " cuts, card " + card);
        }

        private static long count(String output, String words) {
            return output.lines().filter(line -> line.contains(words)).count();
        }
    }

    @Test
    void shortLogsLeaveTheirRoomToLongOnes() throws IOException {
        Files.writeString(directory.resolve("3_1.out"), "short\n");
        writeLog(3, 16 * MEBIBYTE, 0);
        writeLog(4, 15 * MEBIBYTE, 0);

        assertThat(array(directory.toString(), 100).output().getBytes(UTF_8).length)
                .isEqualTo(6 + 31 * MEBIBYTE);
    }

    @Test
    void aLogThatWasCutSaysSo() {
        Launch.Builder launch =
                sh("head -c " + (16 * MEBIBYTE + 1234) + " /dev/zero").workingDirectory(directory.toString());
        try (LocalLauncher local = LocalLauncher.onThisHost()) {
            assertThat(firstLine(local.submit(launch.build())))
                    .isEqualTo("[fanfleet: the first 1,234 bytes of the output are left out]");
            assertThat(firstLine(local.submit(launch.outputFile("a \\ b").build())))
                    .isEqualTo("[fanfleet: the first 1,234 bytes of " + directory + "/a \\ b are left out]");
        }
    }

    private static String firstLine(Job job) {
        job.await(LIMIT).requireSuccess();
        return job.output().substring(0, 200).lines().findFirst().orElseThrow();
    }
}
