package dev.fanfleet.launch;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Seeded text made of what shells, sbatch and container runtimes like to interpret. */
final class AwkwardText {
    private static final List<String> ON_ONE_LINE = List.of(
            "'",
            "\"",
            "$(echo x)",
            "`echo x`",
            "$HOME",
            "#",
            "%",
            "%j",
            "%x",
            ",",
            ":",
            " ",
            "  ",
            ";",
            "&",
            "|",
            "*",
            "~",
            "!",
            "=",
            "-",
            "(",
            "{a,b}",
            "hetjob",
            "é",
            "日本語",
            "שלום",
            "😀",
            "“",
            "a",
            "b");
    private static final List<String> WORSE = List.of("\\", "\n", "\r\n", "\t", "\001", "\177", "\n#SBATCH --hold\n");

    private final Random random;

    AwkwardText(long seed) {
        random = new Random(seed);
    }

    /** Any text; often one that only an argument or a value can hold. */
    String any() {
        return next(4);
    }

    /** Mostly a text that a name or a path can hold. */
    String name() {
        return next(30);
    }

    private String next(int oneWorseIn) {
        return Stream.generate(() -> random.nextInt(oneWorseIn) == 0 ? WORSE : ON_ONE_LINE)
                .limit(1 + random.nextInt(6))
                .map(pieces -> pieces.get(random.nextInt(pieces.size())))
                .collect(Collectors.joining());
    }
}
