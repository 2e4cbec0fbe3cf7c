package dev.fanfleet.launch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.Mount;
import dev.fanfleet.core.Ssh;
import dev.fanfleet.launch.preflight.Checks;
import dev.fanfleet.testkit.lab.Lab;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Gives each parser what is just within its limits and what is past them, in a JVM with a heap of 256 MB. */
class ParserLimitsTest {
    private static final int HUGE = 100_000_000;
    private static final String HEADER =
            "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n";
    private static final String ROW = " 256 float sum -1 20.48 0.05 0.05 0 20.10 0.05 0.05 0\n";
    private static final String TABLE = HEADER + 1024 + ROW;
    private static final String ENTRY =
            "gpu-123:4242:4343 [7] NCCL INFO Channel 03/0 : 1007[7] -> 1008[0] [send] via NET/IB/11/GDRDMA ....\n";
    private static final String GPU = "GPU 0: A100 (UUID: GPU-aaaa)\n";

    /** The outcome, a value or the message of a refusal, must hold the expected text. */
    private record Case(String name, String expected, Supplier<Object> action) {}

    private static final List<Case> CASES = List.of(
            new Case("nccl, 100 MB", "90,000,000 characters", () -> nccl("x\n".repeat(HUGE / 2))),
            new Case("nccl, one line", "1,048,576 characters", () -> nccl("x".repeat(89_000_000))),
            new Case("nccl, short lines", "2,000,000 lines", () -> nccl("x\n".repeat(40_000_000))),
            new Case("nccl, many rows", "200,000 rows", () -> nccl(HEADER + ("8" + ROW).repeat(200_001))),
            new Case("nccl, many tables", "1000 nccl-tests tables", () -> nccl(HEADER.repeat(1000))),
            new Case("nccl, no table", "no nccl-tests table", () -> nccl("no table here\n".repeat(1_999_999))),
            new Case(
                    "nccl, largest log",
                    "peaks at 0.05",
                    () -> nccl(String.join("", padded(TABLE, ENTRY, 90_000_000)))),
            new Case(
                    "nccl, most rows",
                    "true",
                    () -> NcclResult.parse(HEADER + each(200_000, size -> size + ROW))
                            .toHtml()
                            .contains("<svg")),
            new Case(
                    "nccl, slow patterns",
                    "peaks at 0.05",
                    () -> nccl(TABLE + longLines(1_048_576, "", "a:1:1 [0] ", "[", " ", "1", "1.11 ", "0: "))),
            new Case("inventory, 100 MB", "4,194,304 characters", () -> cards("x\n".repeat(HUGE / 2))),
            new Case("inventory, two parts", "4,194,304 characters", () -> cards("x".repeat(HUGE), GPU)),
            new Case("inventory, one line", "65,536 characters", () -> cards(",".repeat(4_000_000))),
            new Case("inventory, short lines", "50,000 lines", () -> cards("x\n".repeat(2_000_000))),
            new Case("inventory, many cards", "512 devices", () -> cards("index\n" + each(513, i -> i + "\n"))),
            new Case(
                    "inventory, many slices",
                    "512 devices",
                    () -> cards(GPU + each(512, i -> "MIG 1g.5gb Device 0: (UUID: MIG-" + i + ")\n"))),
            new Case("inventory, many fields", "1,024 fields", () -> cards(query(1, 1025))),
            new Case("inventory, widest", "512 cards", () -> cards(query(512, 1024))),
            new Case("inventory, longest", "512 cards", () -> cards("index\n" + each(49_999, i -> i % 512 + "\n"))),
            new Case(
                    "inventory, most links",
                    "512 cards",
                    () -> cards(each(512, i -> "GPU" + i + " ") + "\n"
                            + each(512, i -> "GPU" + i + " NV18".repeat(512) + "\n"))),
            new Case(
                    "inventory, slow patterns",
                    "1 cards",
                    () -> cards(GPU
                            + longLines(65_536, "GPU0 ", "GPU0 ", " ", "[", "\"", ",")
                                    .repeat(12))),
            new Case(
                    "inventory, open brackets",
                    "cut off",
                    () -> cards(longLines(65_536, "GPU 0: ", "(UUID: ").repeat(60))),
            new Case("hosts, 100 MB", "4,194,304 characters", () -> hosts("n,".repeat(HUGE / 2))),
            new Case("hosts, long prefix", "255 characters", () -> hosts("n".repeat(1000) + "[1-1000000]")),
            new Case("hosts, long names", "33,554,432 characters", () -> hosts("n".repeat(200) + "[1-1000000]")),
            new Case("hosts, many brackets", "255 characters", () -> hosts("n[1-1000]" + "[1]".repeat(1_000_000))),
            new Case("hosts, deep brackets", "brackets", () -> hosts("[".repeat(2_000_000) + "]".repeat(2_000_000))),
            new Case("hosts, many ranges", "1048576 hosts", () -> hosts("n[" + "1,".repeat(2_000_000) + "1]")),
            new Case("hosts, overflow", "1048576 hosts", () -> hosts("n" + "[0-999999999999999999]".repeat(3))),
            new Case("hosts, most", "1048576 names", () -> hosts("n".repeat(22) + "[1-1048576]-ib")),
            new Case("hosts, and back", "n[1-1048576]", () -> HostList.compress(HostList.expand("n[1-1048576]"))),
            new Case(
                    "path",
                    "4,096 characters",
                    () -> Mount.builder().dataset("d").path("/".repeat(HUGE)).build()),
            new Case(
                    "host",
                    "4,096 characters",
                    () -> Ssh.builder().host("n".repeat(HUGE)).build().port()),
            new Case(
                    "argument",
                    "4,194,304 characters",
                    () -> Command.of("echo", "x".repeat(HUGE)).program()),
            new Case("last lines", "x | x", () -> CommandResult.of(1, "", "x\n".repeat(HUGE / 10))),
            new Case("version", "4,096 characters", () -> Checks.minDriver(Vendor.NVIDIA, "1.".repeat(100_000) + 1)),
            new Case("setting", "4,096 characters", () -> Checks.sysctl("a.".repeat(100_000) + "a", 1)),
            new Case(
                    "longest setting",
                    "a.a",
                    () -> Checks.sysctl("a.".repeat(2047) + "a", 1).name()),
            new Case(
                    "profile",
                    "4,096 characters",
                    () -> DeviceSelector.nvidia()
                            .migProfile("1g.5gb" + "+me".repeat(100_000))
                            .build()));

    @Test
    void eachParserWorksOrRefusesByNameInASmallHeap() {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();

        List<String> outcomes = Lab.run(
                        java,
                        "-Xmx256m",
                        "-cp",
                        System.getProperty("java.class.path"),
                        ParserLimitsTest.class.getName())
                .lines()
                .toList();

        assertThat(outcomes)
                .zipSatisfy(
                        CASES,
                        (outcome, tried) ->
                                assertThat(outcome).startsWith(tried.name()).contains(tried.expected()));
    }

    public static void main(String[] arguments) {
        CASES.forEach(tried -> System.out.println(tried.name() + ": " + outcome(tried)));
    }

    private static String outcome(Case tried) {
        try {
            return tried.action().get().toString();
        } catch (FanfleetException e) {
            return e.getMessage();
        } catch (OutOfMemoryError | StackOverflowError e) {
            return e.toString();
        }
    }

    private static NcclResult nccl(String output) {
        return NcclResult.parse(output);
    }

    private static String cards(String... outputs) {
        return Inventory.parse(Vendor.NVIDIA, outputs).cards().size() + " cards";
    }

    private static String hosts(String hostList) {
        return HostList.expand(hostList).size() + " names";
    }

    private static String query(int cards, int fields) {
        return "index" + each(fields - 1, i -> ",f" + i) + "\n"
                + each(cards, i -> i + ",123456".repeat(fields - 1) + "\n");
    }

    /** The pieces of a text of nearly this length; joining them makes no second copy of it. */
    private static List<String> padded(String start, String filler, int length) {
        return IntStream.rangeClosed(0, (length - start.length()) / filler.length())
                .mapToObj(i -> i == 0 ? start : filler)
                .toList();
    }

    /** For each filler, a line of nearly this length that no pattern can match to its end. */
    private static String longLines(int length, String start, String... fillers) {
        return each(fillers.length, i -> String.join("", padded(start, fillers[i], length - 7)) + "\u0085NCCL x\n");
    }

    private static String each(int count, IntFunction<String> text) {
        return IntStream.range(0, count).mapToObj(text).collect(Collectors.joining());
    }
}
