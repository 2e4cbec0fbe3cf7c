package dev.fanfleet.accelerators;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.core.Shell;
import dev.fanfleet.testkit.lab.Lab;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.slf4j.Logger;

@Tag("lab")
@Timeout(120)
class LeasesLabTest {
    private final Path home = Lab.newDirectory("leases");

    @AfterEach
    void cleanUp() {
        Lab.delete(home);
    }

    @Test
    void usersWithStrictUmasksShareOneDirectory() throws Exception {
        List<String> classPath = new ArrayList<>();
        for (Class<?> type : List.of(Tenant.class, Leases.class, Shell.class, Logger.class)) {
            Path source = Path.of(
                    type.getProtectionDomain().getCodeSource().getLocation().toURI());
            classPath.add(home.resolve(type.getSimpleName()).toString());
            Lab.run("cp", "-r", source.toString(), classPath.get(classPath.size() - 1));
        }
        Lab.run("chmod", "-R", "a+rX", home.toString());
        Lab.run("chmod", "1777", home.toString());
        Path directory = home.resolve("leases");

        try (Tenant first = as(54321, classPath, directory);
                Tenant second = as(54322, classPath, directory)) {
            assertThat(first.acquire(4)).isEqualTo("[0, 1, 2, 3]");
            assertThat(second.acquire(4)).isEqualTo("[4, 5, 6, 7]");
            assertThat(second.acquire(4)).contains("module 0: leased by process " + first.pid());
            first.kill();
            assertThat(second.acquire(4)).isEqualTo("[0, 1, 2, 3]");
        }
        assertThat(Lab.run("stat", "-c", "%a %u", directory.toString(), directory + "/Gaudi-module-0.lock")
                        .lines())
                .containsExactly("1777 54321", "666 54321");
    }

    private static Tenant as(int id, List<String> classPath, Path directory) throws IOException {
        return new Tenant(
                List.of(
                        "setpriv",
                        "--reuid=" + id,
                        "--regid=" + id,
                        "--clear-groups",
                        "sh",
                        "-c",
                        "umask 077; cd /; exec \"$@\"",
                        "sh"),
                String.join(":", classPath),
                directory);
    }
}
