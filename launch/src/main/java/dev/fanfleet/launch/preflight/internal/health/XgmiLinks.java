package dev.fanfleet.launch.preflight.internal.health;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Link;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.launch.preflight.Verdict;
import java.util.List;
import java.util.Optional;

/** Judges an AMD GPU by the xGMI links that its driver found when it was loaded, and by their errors since. */
final class XgmiLinks {
    /** The models whose board links every GPU to every other. */
    private static final String FULLY_LINKED = ".*\\bMI3\\d\\dX";

    private XgmiLinks() {}

    static Verdict judge(HostGpus host, Accelerator gpu) {
        List<Accelerator> peers = host.like(gpu);
        long own = directLinks(host, gpu);
        if (gpu.model().orElse("").matches(FULLY_LINKED) && own < peers.size() - 1) {
            // One GPU without links costs each of the others one. Only it is to blame.
            long linked =
                    peers.stream().filter(peer -> directLinks(host, peer) > 0).count();
            if (own == 0 || own < linked - 1) {
                return Verdict.fail("xGMI links to " + own + " of " + MessageText.count(peers.size() - 1, "other GPU"))
                        .withAdvice(Actions.REBOOT);
            }
        }
        if (own == 0) {
            return peers.stream().anyMatch(peer -> directLinks(host, peer) > 0)
                    ? Verdict.warn("no xGMI link, where other GPUs have some")
                            .withAdvice("Unless it has no bridge on purpose: " + Actions.REBOOT)
                    : Verdict.notApplicable("no xGMI link");
        }
        return new GpuField(gpu, "xgmi.errors.uncorrected")
                .judgeNumber(errors -> errors == 0
                        ? Verdict.pass(MessageText.count(own, "xGMI link"))
                        : Verdict.fail(MessageText.count(errors, "uncorrected xGMI error"))
                                .withAdvice(Actions.REBOOT));
    }

    private static long directLinks(HostGpus host, Accelerator gpu) {
        return host.like(gpu).stream()
                .filter(peer -> host.link(gpu, peer).equals(Optional.of(Link.xgmi(1))))
                .count();
    }
}
