package dev.fanfleet.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ValuesTest {
    @Test
    void sizesConvertAndNeverOverstate() {
        assertThat(Size.tebibytes(1)).isEqualTo(Size.gibibytes(1024)).isGreaterThan(Size.gibibytes(1000));
        assertThat(Size.mebibytes(81_559)).hasToString("79.64 GiB");
        assertThat(Size.mebibytes(81_559).toGibibytes()).isEqualTo(79);
        assertThat(Size.gibibytes(1000)).hasToString("1000 GiB");
        assertThat(Size.bytes(0)).hasToString("0 B");
        assertThat(Size.bytes(Long.MAX_VALUE)).hasToString("7.99 EiB");
    }

    @Test
    void refusalsNameTheFieldTheRuleAndTheValue() {
        refused(() -> Size.gibibytes(-1), "gibibytes must be from 0 to 8589934591, but is -1");
        refused(() -> Size.tebibytes(Long.MAX_VALUE), "tebibytes must be from 0");
        refused(() -> Command.of("echo", "a\0b"), "arguments must not hold a NUL character");
        refused(() -> Command.of("echo", "\ud83d"), "half a surrogate pair");
        refused(() -> Command.builder("x").timeLimit(Duration.ZERO).build(), "timeLimit must be positive, but is 0 s");
        refused(() -> Ssh.builder().host("-oProxyCommand=x").build(), "host must be a host name");
        refused(() -> Ssh.builder().host("opc@node1").build(), "without a user");
        refused(() -> Ssh.builder().host("node1").port(0).build(), "port must be from 1 to 65535, but is 0");
        refused(() -> Ssh.builder().build(), "[host]");
        refused(() -> Ssh.builder().host("a").identityFile(Path.of("${A}")).build(), "identityFile must not hold");
        refused(() -> Ssh.builder().host("a").knownHostsFile(Path.of("${A}")).build(), "knownHostsFile must not hold");
        refused(
                () -> Mount.builder().dataset("d").path("mnt").build(),
                "path must be an absolute path, but is \"mnt\"");
        refused(() -> Mount.builder().dataset("a\nb").path("/mnt").build(), "but is \"a\\nb\"");
    }

    @ParameterizedTest
    @ValueSource(strings = {"00a0", "00ad", "200b", "200d", "200e", "202a", "2028", "202f", "2060", "3164", "feff"})
    void anInvisibleCharacterIsRefusedAndShown(String code) {
        String stray = Character.toString(Integer.parseInt(code, 16));
        String shown = "\\u" + code;

        refused(() -> mountAt("/mnt/data" + stray), "/mnt/data" + shown);
        refused(() -> mountAt(stray + "/mnt/data"), shown + "/mnt/data");
        refused(() -> Ssh.builder().host("node1" + stray).build(), "node1" + shown);
        refused(() -> Ssh.builder().host("a").user(stray + "opc").build(), shown + "opc");
        refused(() -> Command.builder("x").putEnvironment("A" + stray, "").build(), "A" + shown);
        assertThat(mountAt("/mnt").toBuilder().addHosts("node1" + stray).build().hosts())
                .containsExactly("node1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"00ad", "200b", "200d", "200e", "202a", "2028", "2060", "3164", "feff"})
    void aCharacterWithoutWidthIsRefusedInsideAPathToo(String code) {
        String stray = Character.toString(Integer.parseInt(code, 16));

        refused(() -> mountAt("/mnt/" + stray + "data"), "/mnt/\\u" + code + "data");
    }

    @Test
    void anEscapeIsOneThatJavaReads() {
        refused(() -> mountAt("/mnt/data" + Character.toString(0xE0001)), "/mnt/data\\udb40\\udc01\"");
        refused(() -> mountAt("/mnt/\ud83ddata"), "/mnt/\\ud83ddata");
    }

    @Test
    void spaceAtTheEndOfAPathIsRefused() {
        refused(() -> mountAt("/mnt/\u5b66\u3000"), "\u5b66\\u3000");
        refused(() -> mountAt("/mnt/data "), "but is \"/mnt/data \"");
        refused(() -> Ssh.builder().host("a").identityFile(Path.of("key ")).build(), "but is \"key \"");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/mnt/image net",
                "/mnt/\u5b66\u7fd2\u3000\u7528",
                "/mnt/\u5b66\u3000v2",
                "/mnt/v2\u3000\u3000/x",
                "/mnt/image\u00a0net",
                "/mnt/10.15\u202fAM",
                "/mnt/\u062f\u0647\u200c\u0647\u0627",
                "/mnt/pdf\u200c\u0647\u0627",
                "/mnt/\u0d28\u0d4d\u200d/x"
            })
    void spacesInsideAPathAndJoinersThatBelongToAWordStay(String path) {
        assertThat(mountAt(path).path()).isEqualTo(path);
    }

    private static Mount mountAt(String path) {
        return Mount.builder().dataset("d").path(path).build();
    }

    @Test
    void secretsStayOutOfTextAndErrors() {
        assertThat(Command.builder("x")
                        .putEnvironment("TOKEN", "secret")
                        .input("secret")
                        .build()
                        .toString())
                .doesNotContain("secret");
        assertThatThrownBy(() ->
                        Command.builder("x").putEnvironment("TOKEN", "secret\0").build())
                .hasMessageContaining("TOKEN")
                .hasMessageNotContaining("secret");
        assertThatThrownBy(() ->
                        Command.builder("x").putEnvironment("TOKEN=secret", "").build())
                .hasMessageContaining("TOKEN")
                .hasMessageNotContaining("secret");
    }

    @Test
    void toBuilderKeepsEverything() {
        Mount mount = Mount.builder()
                .dataset("d")
                .path("/mnt/d")
                .addHosts("a", "b")
                .marker("/mnt/d/id", "1")
                .build();
        Ssh ssh = Ssh.builder()
                .host("::1")
                .user("opc")
                .port(22)
                .acceptNewHostKeys(true)
                .build();

        assertThat(mount.toBuilder().build()).isEqualTo(mount).hasToString("d at /mnt/d on 2 hosts");
        assertThat(ssh.toBuilder().build()).isEqualTo(ssh);
    }

    private static void refused(ThrowingCallable call, String message) {
        assertThatThrownBy(call).isInstanceOf(InvalidValueException.class).hasMessageContaining(message);
    }
}
