package dev.fanfleet.launch.preflight.internal.host;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.launch.preflight.Status;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.internal.probe.ProbeFields;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConnectivityMatrixTest {
    private final ConnectivityMatrix attempts = new ConnectivityMatrix();

    @Test
    void firewalldIsToldToOpenOnlyTheClosedPorts() {
        attempts.add("a", "b", 5000, "open");
        attempts.add("a", "b", 6379, "No route to host");

        Verdict verdict = attempts.judgeTarget("b", List.of(5000, 6379), new ProbeFields("firewall=firewalld"));

        assertThat(verdict).hasToString("fail: 6379 closed (No route to host)");
        assertThat(verdict.remedy())
                .containsExactly("firewall-cmd --add-port=6379/tcp", "firewall-cmd --permanent --add-port=6379/tcp");
        assertThat(attempts.judgeSource("a").status()).isEqualTo(Status.PASS);
    }

    @Test
    void aPortThatNobodyListenedOnOrTriedIsUnchecked() {
        attempts.add("a", "b", 80, "Connection refused");

        assertThat(attempts.judgeTarget("b", List.of(80), new ProbeFields("refused=80 Permission denied")))
                .hasToString("could not check: cannot listen on 80 Permission denied");
        assertThat(attempts.judgeTarget("a", List.of(80), new ProbeFields("")).status())
                .isEqualTo(Status.COULD_NOT_CHECK);
        assertThat(attempts.judgeSource("b").status()).isEqualTo(Status.COULD_NOT_CHECK);
    }

    @Test
    void theFirewallIsNotOpenedForWhatItDidNotCause() {
        ProbeFields firewalld = new ProbeFields("firewall=firewalld");
        attempts.add("a", "b", 5000, "Name or service not known");
        attempts.add("a", "c", 5000, "Connection refused");

        Verdict unresolved = attempts.judgeTarget("b", List.of(5000), firewalld);
        Verdict refused = attempts.judgeTarget("c", List.of(5000), firewalld);

        assertThat(unresolved).hasToString("could not check: other hosts cannot resolve its name; use putAddress");
        assertThat(refused).hasToString("fail: 5000 closed (Connection refused)");
        assertThat(List.of(unresolved, refused)).flatMap(Verdict::remedy).isEmpty();
    }
}
