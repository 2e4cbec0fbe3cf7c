package dev.fanfleet.launch;

import static dev.fanfleet.launch.JobFixtures.sh;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.Mount;
import dev.fanfleet.testkit.ScriptedShell;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfineToMountsTest {
    private final ScriptedShell login =
            ScriptedShell.named("login").on("--test-only", "").on("%N|%n|%o", """
            Welcome to the cluster
            gpu1|gpu1|10.0.0.1
            gpu1|gpu1|10.0.0.1
            gpu2|inst-x.east.example|10.0.0.2
            gpu3|inst-y.east.example|10.0.0.3
            gpu4|inst-y.west.example|10.0.0.4
            """);

    /** A semicolon separates the hosts of two mounts. */
    private static Launch.Builder launch(int nodes, String mounts) {
        Launch.Builder launch = sh("true").workingDirectory("/run").nodes(nodes).confineToMounts(true);
        int number = 0;
        for (String hosts : mounts.split(";", -1)) {
            Mount.Builder mount = Mount.builder().dataset("data").path("/mnt/" + number++);
            launch.addMounts(mount.addHosts(hosts.isEmpty() ? List.of() : List.of(hosts.split(" ")))
                    .build());
        }
        return launch;
    }

    private String placement(Launch.Builder launch) {
        Slurm.on(login).validate(launch.build());
        List<String> sbatch = login.commands().get(login.commands().size() - 1).arguments();
        return sbatch.get(sbatch.size() - 1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2 | gpu1 gpu2                     | --nodelist=gpu[1-2]
            1 | gpu1 gpu2 loader              | --exclude=gpu[3-4]
            3 | GPU1.lan inst-x 10.0.0.4      | --nodelist=gpu[1-2,4]
            1 | inst-y.west.example           | --nodelist=gpu4
            1 | gpu1 gpu2;gpu2 gpu3;          | --nodelist=gpu2
            2 | gpu1 gpu2 gpu3 gpu4           | --test-only
            """)
    void theJobGetsOnlyNodesThatHaveEveryMount(int nodes, String mounts, String option) {
        assertThat(placement(launch(nodes, mounts))).isEqualTo(option);
    }

    @Test
    void aHostThatIsNoNodeOrCouldBeTwoIsNamed() {
        assertThatThrownBy(() -> placement(launch(2, "gpu1 inst-y inst-x.west.example 10.0.0.9")))
                .hasMessageContainingAll("needs 2 nodes", "leaves it gpu1.", "inst-y, inst-x.west.example, 10.0.0.9");
    }

    @Test
    void theLaunchsOwnChoiceOfNodesStillHolds() {
        Launch.Builder launch = launch(1, "gpu1 gpu2 gpu3");

        assertThat(placement(launch.slurm(
                        SlurmOptions.builder().excludedNodes("gpu1").build())))
                .isEqualTo("--exclude=gpu[1,4]");
        assertThatThrownBy(() -> placement(
                        launch.slurm(SlurmOptions.builder().nodeList("gpu4").build())))
                .hasMessageContainingAll("nodeList", "gpu4");
        assertThatThrownBy(launch(1, "")::build).hasMessageContaining("needs a mount that lists its hosts");
    }
}
