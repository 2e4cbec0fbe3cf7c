package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.Event;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.testkit.OciSimulator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The simulator accepts the signature of one user alone, so an answer shows who signed. In the files here, RIGHT stands
 * for that user, WRONG for another, and KEY for the four lines with the rest of a profile.
 */
class ConfigFileTest {
    private static OciSimulator sim;
    private static String volume;

    private final List<Event> events = new ArrayList<>();

    @TempDir
    Path directory;

    @BeforeAll
    static void start() {
        sim = OciSimulator.start();
        volume = sim.addVolume();
    }

    @AfterAll
    static void stop() {
        sim.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[PROD] # env=prod",
                "[PROD] ; env=prod",
                "[PROD]# live",
                "[PROD] # see [x]",
                "[PROD] a=b",
                "\u200b[PROD]\u00a0"
            })
    void whatFollowsAProfilesNameDoesNotMergeItWithTheOneAbove(String header) throws IOException {
        assertSignsAsTheRightUser("[DEFAULT]\nKEY\nuser=RIGHT\n" + header + "\nuser=WRONG", "DEFAULT");
        assertSignsAsTheRightUser("[DEFAULT]\nKEY\nuser=WRONG\n" + header + "\nuser=RIGHT", "PROD");
        assertThat(events).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "User=RIGHT",
                "user: RIGHT",
                "USER : RIGHT",
                "user\u00a0=\u00a0RIGHT\u200b",
                "user=RIGHT # me",
                "user=\"RIGHT\"",
                "; a comment\nuser=RIGHT\n;user=WRONG\n  # user=WRONG",
                "user=RIGHT\nnote=a text that\n  goes on, as in\n  user: WRONG"
            })
    void aKeyAsPeopleWriteItIsNotTakenFromTheDefaultProfile(String lines) throws IOException {
        assertSignsAsTheRightUser("\ufeff[DEFAULT]\r\nKEY\r\nuser=WRONG\r\n[PROD]\r\n" + lines, "PROD");
        assertSignsAsTheRightUser("[DEFAULT]\nKEY\nuser=WRONG\n[PROD]\n" + lines, "PROD ");
        assertThat(events).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[ PROD ]\nuser=RIGHT",
                "  [PROD]\n    user = RIGHT",
                "[PROD]\nuser=RIGHT\nuser=RIGHT",
                "[PROD]\nuser=RIGHT\n[OTHER]\nuser=a\nuser=b",
                "[PROD]\nuser=WRONG\nuser=RIGHT",
                "[PROD]\nuser=RIGHT\nUser=WRONG",
                "[PROD]\nuser=WRONG\n[PROD]\nuser=RIGHT",
                "[PROD]\nnote=x\n  user=RIGHT"
            })
    void whatOnlyTheSdkReadsStillWorks(String lines) throws IOException {
        assertSignsAsTheRightUser("[DEFAULT]\nKEY\n" + lines, "PROD");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"user=WRONG\n# [PROD]\nuser=RIGHT", "user=WRONG\n[DEFAULT]\nuser=RIGHT", "\nnote=x\n  user=RIGHT"
            })
    void aLineThatTheCliWouldNotTakeGivesAWarning(String lines) throws IOException {
        assertSignsAsTheRightUser("[DEFAULT]\nKEY\n" + lines, "DEFAULT");

        assertThat(events).singleElement().satisfies(event -> {
            assertThat(event.kind()).isEqualTo(Event.Kind.WARNING);
            assertThat(event.message()).contains("Line 8", "user", "OCI CLI");
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"pass_phrase secret", "=secret", "[PROD # secret=1", "[] # secret=1", "  secret"})
    void aBadLineIsNamedByItsNumberAndNeverShown(String line) {
        assertThatThrownBy(() -> connect(write("[DEFAULT]\nKEY\nuser=RIGHT\n" + line), "DEFAULT"))
                .isInstanceOf(FanfleetException.class)
                .hasMessageContaining("line 7")
                .hasMessageNotContaining("secret");
    }

    @Test
    void aMissingFileOrProfileIsShownAsItWasGiven() {
        assertThatThrownBy(() -> connect(directory.resolve("config "), "DEFAULT"))
                .hasMessageContaining("config \"");
        assertThatThrownBy(() -> connect(write("[DEFAULT]\n[PROD]"), "prod"))
                .hasMessageContainingAll("\"prod\"", "DEFAULT, PROD");
    }

    @Test
    void aTildeStandsForTheHomeDirectory() throws IOException {
        Path fromHome = Path.of(System.getProperty("user.home")).toRealPath().relativize(sim.configFile());

        try (OciStorage oci = connect(Path.of("~").resolve(fromHome), "DEFAULT")) {
            assertThat(oci.dataset(volume).id()).isEqualTo(volume);
        }
    }

    @Test
    void aFileIsReadUpToAMebibyte() throws IOException {
        assertSignsAsTheRightUser("[DEFAULT]\nKEY\nuser=RIGHT" + " ".repeat(1_040_000) + "# me", "DEFAULT");
        assertThatThrownBy(() -> connect(write("[DEFAULT]\nKEY\nuser=RIGHT\n" + "#".repeat(1 << 20)), "DEFAULT"))
                .hasMessageContaining("larger than 1 MiB");
    }

    private void assertSignsAsTheRightUser(String text, String profile) throws IOException {
        try (OciStorage oci = connect(write(text), profile)) {
            assertThat(oci.dataset(volume).id()).isEqualTo(volume);
        }
    }

    private OciStorage connect(Path file, String profile) {
        return OciStorage.builder()
                .configFile(file)
                .profile(profile)
                .endpoint(sim.endpoint())
                .listener(events::add)
                .build();
    }

    private Path write(String text) throws IOException {
        List<String> lines = Files.readAllLines(sim.configFile());
        return Files.writeString(
                directory.resolve("config"),
                text.replace("RIGHT", lines.get(1).substring("user=".length()))
                        .replace("WRONG", "ocid1.user.oc1..other")
                        .replace("KEY", String.join("\n", lines.subList(2, 6))));
    }
}
