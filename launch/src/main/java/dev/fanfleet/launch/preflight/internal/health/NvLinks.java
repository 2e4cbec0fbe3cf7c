package dev.fanfleet.launch.preflight.internal.health;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.launch.preflight.Verdict;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Judges a GPU by the output of {@code nvidia-smi nvlink -s}. */
final class NvLinks {
    static final String COMMAND = "nvidia-smi nvlink -s";

    /** A model whose links are part of the board. Cards that take a bridge may rightly have none. */
    private record Rating(String models, int links, int gigabytesPerSecond) {}

    private static final List<Rating> RATINGS = List.of(
            new Rating(".*\\bA100-SXM.*", 12, 25),
            new Rating("(?!.*(PCIe|NVL)).*\\b(H100 .*HBM.*|H200)", 18, 25),
            new Rating(".*\\bG?B[23]00\\b.*", 18, 50));
    private static final Pattern ACTIVE = Pattern.compile("\\s*Link \\d+: (\\d{1,6}(?:\\.\\d+)?) GB/s\\s*");
    private static final Pattern INACTIVE = Pattern.compile("(?i)inactive");

    private NvLinks() {}

    static Verdict judge(HostGpus host, Accelerator gpu) {
        if (gpu.migEnabled()) {
            return Verdict.notApplicable("NVLink is off in MIG mode");
        }
        List<Double> speeds = speeds(host, gpu);
        if (speeds.isEmpty() && host.cards().size() == 1) {
            return Verdict.notApplicable("a single GPU with no active NVLink");
        }
        Optional<Rating> rating = RATINGS.stream()
                .filter(known -> gpu.model().orElse("").matches(known.models()))
                .findFirst();
        return rating.map(known -> byRating(host, gpu, speeds, known)).orElseGet(() -> byPeers(host, gpu, speeds));
    }

    private static Verdict byRating(HostGpus host, Accelerator gpu, List<Double> speeds, Rating rating) {
        if (speeds.isEmpty() && section(host, gpu).stream().noneMatch(INACTIVE.asPredicate())) {
            return Verdict.couldNotCheck(COMMAND + " lists none of its links");
        }
        if (speeds.size() < rating.links()) {
            return Verdict.fail(speeds.size() + " of " + rating.links() + " NVLinks are active")
                    .withAdvice(Actions.REBOOT);
        }
        double slowest = Collections.min(speeds);
        return slowest < rating.gigabytesPerSecond()
                ? Verdict.fail("an NVLink runs at " + slowest + " GB/s, not " + rating.gigabytesPerSecond())
                        .withAdvice(Actions.REBOOT)
                : Verdict.pass(links(speeds.size()));
    }

    private static Verdict byPeers(HostGpus host, Accelerator gpu, List<Double> speeds) {
        int most = host.like(gpu).stream()
                .mapToInt(peer -> speeds(host, peer).size())
                .max()
                .orElseThrow();
        if (speeds.size() < most) {
            return Verdict.warn(links(speeds.size()) + ", where another GPU has " + most)
                    .withAdvice("Unless it has no bridge on purpose: " + Actions.REBOOT);
        }
        return most == 0 ? Verdict.notApplicable("no active NVLink") : Verdict.pass(links(most));
    }

    private static String links(int count) {
        return MessageText.count(count, "NVLink");
    }

    /** The speed of each active link, in GB/s. */
    private static List<Double> speeds(HostGpus host, Accelerator gpu) {
        return section(host, gpu).stream()
                .map(ACTIVE::matcher)
                .filter(Matcher::matches)
                .map(link -> Double.valueOf(link.group(1)))
                .filter(speed -> speed > 0)
                .toList();
    }

    /** The lines from the GPU's heading to the next. */
    private static List<String> section(HostGpus host, Accelerator gpu) {
        return host.fields().all(Vendor.NVIDIA.name()).stream()
                .dropWhile(line -> !line.startsWith("GPU " + gpu.index().orElse(0) + ":"))
                .skip(1)
                .takeWhile(line -> !line.startsWith("GPU "))
                .toList();
    }
}
