package dev.fanfleet.oci.storage;

import static dev.fanfleet.oci.storage.AuthStandIn.VOLUME;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.oracle.bmc.Region;
import com.oracle.bmc.auth.ResourcePrincipalAuthenticationDetailsProvider.ResourcePrincipalAuthenticationDetailsProviderBuilder;
import com.oracle.bmc.auth.SimpleAuthenticationDetailsProvider;
import com.oracle.bmc.auth.SimplePrivateKeySupplier;
import com.oracle.bmc.http.client.pki.Pem;
import dev.fanfleet.core.Command;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.core.internal.time.Poller;
import dev.fanfleet.core.internal.time.Timekeeper;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each kind of profile, with the SDK's providers, against {@link AuthStandIn}. Every client comes from {@link #offline},
 * which sees neither this machine's configuration nor the real metadata and auth services.
 */
class SignInTest {
    private static final String API_KEY = "tenancy=t\nfingerprint=f\nkey_file=DIR/key.pem\n";
    private static final String SESSION = API_KEY + "region=us-phoenix-1\nsecurity_token_file=DIR/token\n";
    private static final String INSTANCE = "authentication_type=instance_principal\n";
    private static final Duration FRESH = Duration.ofMinutes(59);
    private static final Duration AGEING = Duration.ofMinutes(20);

    private static KeyPair key;
    private static String certificate;

    private final Map<String, String> environment = new HashMap<>();
    private final List<String> warnings = new CopyOnWriteArrayList<>();
    private AuthStandIn auth;
    private Set<Thread> threadsBefore;

    @TempDir
    Path directory;

    @BeforeAll
    static void makeAnInstanceCertificate(@TempDir Path temporary) throws IOException, GeneralSecurityException {
        Path file = temporary.resolve("store");
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        Shell.local()
                .run(Command.of(
                        keytool,
                        "-genkeypair",
                        "-keyalg",
                        "RSA",
                        "-keysize",
                        "2048",
                        "-alias",
                        "a",
                        "-storepass",
                        "throwaway",
                        "-keystore",
                        file.toString(),
                        "-dname",
                        "CN=instance, OU=opc-tenant:ocid1.tenancy.oc1..a"));
        KeyStore store = KeyStore.getInstance(file.toFile(), "throwaway".toCharArray());
        Certificate leaf = store.getCertificate("a");
        key = new KeyPair(leaf.getPublicKey(), (PrivateKey) store.getKey("a", "throwaway".toCharArray()));
        certificate = AuthStandIn.pem("CERTIFICATE", leaf.getEncoded());
    }

    @BeforeEach
    void start() throws IOException {
        auth = new AuthStandIn(certificate, key);
        List.of("t/u/f", "t/other/f").forEach(id -> auth.keys.put(id, key.getPublic()));
        writeKey(key);
        threadsBefore = Thread.getAllStackTraces().keySet();
    }

    @AfterEach
    void noThreadIsLeft() {
        auth.close();
        BooleanSupplier ended = () -> newThreads().isEmpty();
        Poller.every(Timekeeper.SYSTEM, Duration.ofMillis(10)).until(Duration.ofSeconds(10), ended);
        assertThat(newThreads()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "[DEFAULT]\n", "[DEFAULT]\nuser=u\npass_phrase=unused\n"})
    void aSessionSignsWithItsTokenWhateverTheDefaultProfileHas(String defaults) throws IOException {
        write("config", defaults + "[SSO]\n" + SESSION);
        String token = auth.token(key.getPublic(), FRESH);
        write("token", "\ufeff" + token + "\r\n");

        assertThat(signer(client().profile("SSO"))).isEqualTo("ST$" + token);
        assertThat(auth.requests("refresh")).isZero();
    }

    @Test
    void aProfileWithItsOwnUserStaysAnApiKey() throws IOException {
        write("config", "[DEFAULT]\n" + SESSION + "[KEY]\nuser=u\n[BOTH]\nuser=unknown\n" + SESSION);

        assertThat(signer(client().profile("KEY"))).isEqualTo("t/u/f");
        assertThatThrownBy(() -> signer(client().profile("BOTH")))
                .hasMessageContaining("remove user to sign with the session");
        assertThat(auth.requests("volumes")).isEqualTo(2);
    }

    @Test
    void anUnknownAuthenticationTypeIsNeverPassedOverInSilence() throws IOException {
        write("config", "[DEFAULT]\nuser=u\n" + API_KEY + "[VM]\nauthentication_type=instance-principal\n");

        assertThat(signer(client().profile("VM"))).isEqualTo("t/u/f");
        assertThat(warnings).singleElement().asString().contains("\"instance-principal\"", "instance_principal");

        write("config", "[DEFAULT]\nauthentication_type=instance-principal\n");
        assertRefused(client(), "it sets no user", "\"instance-principal\"", "instance_principal");
    }

    @Test
    void aSessionIsRenewedWithoutAnyRequestAgainAndAgainAndAfterFailures() throws IOException {
        String first = session(AGEING);
        auth.authFailures.set(3);
        try (OciStorage oci = client().build()) {
            String second = awaitRenewal(first);
            assertThat(oci.dataset(VOLUME).name()).isEqualTo("ST$" + second);
            assertThat(Files.getPosixFilePermissions(directory.resolve("token")))
                    .isEqualTo(PosixFilePermissions.fromString("rw-------"));

            String fourth = awaitRenewal(session(AGEING));
            assertThat(oci.dataset(VOLUME).name()).isEqualTo("ST$" + fourth);
        }
        assertThat(newThreads()).doesNotContain("fanfleet-oci-session");
        assertThat(auth.requests("refresh")).isEqualTo(5);
        assertThat(warnings)
                .singleElement()
                .asString()
                .contains("Cannot renew the session", "401")
                .doesNotContain(first);
    }

    @Test
    void anEndedSessionSaysSoAndGoesOnOnceTheUserHasSignedInAgain() throws IOException, GeneralSecurityException {
        session(FRESH);
        try (OciStorage oci = client().build()) {
            auth.keys.clear();
            assertThatThrownBy(() -> oci.dataset(VOLUME))
                    .isInstanceOf(OciException.class)
                    .hasMessageContaining("oci session authenticate --profile-name DEFAULT")
                    .hasMessageNotContaining("fingerprint");

            String token = newKeyAndToken();
            assertThat(oci.dataset(VOLUME).name()).isEqualTo("ST$" + token);
            write("token", "");
            assertThat(oci.dataset(VOLUME).name()).isEqualTo("ST$" + token);
        }
    }

    @Test
    void aRenewalNeverOverwritesANewerSignIn() throws IOException, GeneralSecurityException {
        session(AGEING);
        CompletableFuture<Void> signedIn = holdRenewal();
        try (OciStorage oci = client().build()) {
            await(() -> auth.requests("refresh") == 1);
            String token = newKeyAndToken();
            signedIn.complete(null);
            for (int request = 0; request < 10; request++) {
                assertThat(oci.dataset(VOLUME).name()).isEqualTo("ST$" + token);
            }
        }
    }

    @Test
    void closingEndsARenewalThatGetsNoAnswer() throws IOException {
        session(AGEING);
        CompletableFuture<Void> answer = holdRenewal();
        try {
            OciStorage oci = client().build();
            await(() -> auth.requests("refresh") == 1);
            oci.close();
            assertThat(newThreads()).doesNotContain("fanfleet-oci-session");
            assertThat(warnings).isEmpty();
        } finally {
            answer.complete(null);
        }
    }

    @Test
    void anExpiredOrMissingTokenIsRefusedWithItsCause() throws IOException {
        session(Duration.ofMinutes(-1));
        assertRefused(client(), "its session expired at", "oci session authenticate");
        write("token", "not.a.token");
        assertRefused(client(), "holds no token");
        Files.delete(directory.resolve("token"));
        assertRefused(client(), "security_token_file", "cannot be read");
        assertThat(auth.targets).isEmpty();
    }

    @Test
    void anInstancePrincipalReplacesAnExpiredOrRefusedToken() throws IOException {
        write("config", "[DEFAULT]\n" + INSTANCE);
        auth.principalLifetime = Duration.ofMinutes(-1);
        try (OciStorage oci = client().build()) {
            auth.principalLifetime = AGEING;
            String first = oci.dataset(VOLUME).name();
            assertThat(oci.dataset(VOLUME).name())
                    .startsWith("ST$")
                    .isEqualTo(first)
                    .doesNotContain(" for ");
            assertThat(List.of(auth.requests("x509"), auth.requests("volumes"))).containsExactly(2L, 2L);

            auth.keys.clear();
            List<CompletableFuture<String>> signers = IntStream.range(0, 16)
                    .mapToObj(i -> CompletableFuture.supplyAsync(
                            () -> oci.dataset(VOLUME).name(), task -> new Thread(task).start()))
                    .toList();
            assertThat(signers).map(CompletableFuture::join).doesNotContain(first);
        }
    }

    @Test
    void theSdkRepeatsNoRequestOfAPrincipalOnItsOwn() throws IOException {
        write("config", "[DEFAULT]\n" + INSTANCE);
        auth.lostReplies.set(1);
        assertThatThrownBy(() -> signer(client().retryLimit(Duration.ofNanos(1))))
                .hasMessageContaining("no answer");
        assertThat(auth.requests("volumes")).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {INSTANCE, ""})
    void cloudShellNeedsNoOptionAndBothOfItsTokensAreRefreshed(String type) throws IOException {
        write("shell", "[us-phoenix-1]\ntenancy=t\nregion=us-phoenix-1\ndelegation_token_file=DIR/delegation\n" + type);
        write("delegation", "morning\n");
        environment.putAll(Map.of("OCI_CLI_CONFIG_FILE", directory + "/shell", "OCI_CLI_PROFILE", "us-phoenix-1"));
        try (OciStorage oci = client().build()) {
            assertThat(oci.dataset(VOLUME).name()).startsWith("ST$").endsWith(" for morning");
            write("delegation", "evening\n");
            auth.keys.clear();
            assertThat(oci.dataset(VOLUME).name()).startsWith("ST$").endsWith(" for evening");
        }
        assertThat(warnings).isEmpty();
    }

    @Test
    void aMissingDelegationTokenIsNeverPassedOverInSilence() throws IOException {
        write(
                "config",
                "[DEFAULT]\ndelegation_token_file=DIR/missing\n[TYPED]\n" + INSTANCE
                        + "[INLINE]\ndelegation_token=text\n" + INSTANCE);

        assertRefused(client(), "delegation_token_file", "cannot be read");
        assertThat(signer(client().profile("INLINE"))).endsWith(" for text");
        assertThat(signer(client().profile("TYPED"))).doesNotContain(" for ");
        assertThat(warnings).singleElement().asString().contains("as the principal and not for a user");
    }

    @Test
    void aPrincipalThatGetsNoTokenIsRefusedAtOnce() throws IOException {
        write("config", "[DEFAULT]\n" + INSTANCE);
        auth.authFailures.set(1);
        assertRefused(client(), "an instance principal", "got no token", "401");
    }

    @Test
    void aResourcePrincipalTakesTheNewKeyAndTokenOfItsService() throws IOException, GeneralSecurityException {
        String first = session(FRESH);
        write("config", "[DEFAULT]\nauthentication_type=resource_principal");
        try (OciStorage oci = client().build()) {
            assertThat(oci.dataset(VOLUME).name()).isEqualTo("ST$" + first);
            auth.keys.clear();
            String second = newKeyAndToken();
            assertThat(oci.dataset(VOLUME).name()).isEqualTo("ST$" + second);
            auth.keys.clear();
            assertThatThrownBy(() -> oci.dataset(VOLUME))
                    .hasMessageContaining("A new token of the principal was refused");
        }
    }

    @Test
    void aResourcePrincipalsPassphraseReachesNoError() throws IOException {
        write("config", "[DEFAULT]\nauthentication_type=resource_principal");
        environment.put("OCI_RESOURCE_PRINCIPAL_PRIVATE_PEM_PASSPHRASE", "s3cret");
        OciStorage.Builder builder = client();
        builder.settings.signIn.resourcePrincipal = () ->
                ResourcePrincipalAuthenticationDetailsProviderBuilder.build_2_2(
                        directory + "/key.pem", "s3cret", "token", "us-phoenix-1", "argument");

        assertThatThrownBy(builder::build)
                .hasMessageContaining("Cannot mix path and constant")
                .hasMessageNotContaining("s3cret")
                .hasNoCause();
    }

    @Test
    void theVariablesCountOnlyWhereTheHomeFileOrItsDefaultIsMissing() throws IOException {
        write("cli", "[DEFAULT]\nuser=unknown\n" + API_KEY + "[OTHER]\nuser=other");
        write("sdk", "[DEFAULT]\nuser=u\n" + API_KEY);
        environment.put("OCI_CONFIG_FILE", directory + "/sdk");
        assertThat(signer(client())).isEqualTo("t/u/f");

        environment.putAll(Map.of("OCI_CLI_CONFIG_FILE", directory + "/cli", "OCI_CLI_PROFILE", "OTHER"));
        assertThat(signer(client())).isEqualTo("t/other/f");
        assertThat(signer(client().configFile(directory.resolve("sdk")).profile("DEFAULT")))
                .isEqualTo("t/u/f");
        assertThat(warnings).isEmpty();

        write("config", "[DEFAULT]\nuser=u\n" + API_KEY + "[OTHER]\nuser=other");
        assertThat(signer(client())).isEqualTo("t/u/f");
        assertThat(warnings)
                .map(warning -> warning.split(",", 2)[0])
                .containsExactly("OCI_CLI_CONFIG_FILE is passed over", "OCI_CLI_PROFILE is passed over");

        write("config", "[DEFAULT]\n[OTHER]\nuser=other\n" + API_KEY);
        assertThat(signer(client())).isEqualTo("t/other/f");
    }

    @Test
    void whatOnlyAVariableOfTheCliAsksForIsRefusedWithTheRemedy() throws IOException {
        environment.put("OCI_CLI_AUTH", "instance_principal");
        assertRefused(client(), "Cannot read", "put authentication_type=instance_principal in a profile");
        write("config", "[DEFAULT]\ntenancy=t");
        assertRefused(client(), "sets no user, fingerprint, key_file", "put authentication_type=instance_principal");
        assertThat(auth.targets).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {API_KEY + "user=u\n", SESSION})
    void anEncryptedKeyTakesItsPassphraseFromTheOptionOrTheProfile(String profile) throws IOException {
        session(FRESH);
        Pem.Encryption aes =
                Pem.Encryption.builder().passphrase("s3cret".toCharArray()).build();
        write(
                "key.pem",
                new String(Pem.encoder().with(Pem.Format.LEGACY).with(aes).encode(key.getPrivate()), UTF_8));
        write("config", "[DEFAULT]\n" + profile + "[STORED]\npass_phrase = s3cret \n[STALE]\npass_phrase=old");

        assertRefused(client(), "is encrypted, and no passphrase was given");
        assertRefused(client().profile("STALE"), "The passphrase is wrong");
        char[] passphrase = "s3cret".toCharArray();
        OciStorage.Builder builder = client().profile("STALE").passphrase(passphrase);
        passphrase[0] = 0;
        assertThat(signer(builder)).isEqualTo(signer(builder)).isEqualTo(signer(client().profile("STORED")));
    }

    @Test
    void aKeyFileThatIsMissingOrPublicIsNamed() throws IOException {
        write("config", "[DEFAULT]\nuser=u\n" + API_KEY + "[COMMENT]\nkey_file=DIR/key.pem # mine");
        assertRefused(client().profile("COMMENT"), "key.pem # mine\" cannot be read");
        write("nul", "[DEFAULT]\nuser=u\n" + API_KEY.replace("key.pem", "key\0.pem"));
        assertRefused(client().configFile(directory.resolve("nul")), "Cannot use profile", "Nul character");
        write("key.pem", AuthStandIn.pem("PUBLIC KEY", key.getPublic().getEncoded()));
        assertRefused(client(), "key.pem\" holds no RSA private key");
    }

    @Test
    void theRegionComesFromTheOptionTheProfileAVariableOrThePrincipal() throws IOException {
        write(
                "config",
                "[DEFAULT]\nuser=u\n" + API_KEY + "[PHX]\nregion=us-phoenix-1\n[NAME]\nregion=US West\n[VM]\n"
                        + INSTANCE);
        assertThatThrownBy(offline()::build)
                .isInstanceOf(InvalidValueException.class)
                .hasMessageContaining("region must be set");
        assertRefused(offline().profile("NAME"), "\"US West\"", "such as us-ashburn-1");
        assertThat(endpoint(offline().profile("VM"))).isEqualTo("https://iaas.eu-frankfurt-1.oraclecloud.com");

        environment.put("OCI_REGION", "uk-london-1");
        assertThat(endpoint(offline())).contains("uk-london-1");
        assertThat(endpoint(offline().profile("PHX"))).contains("us-phoenix-1");
        assertThat(endpoint(offline().profile("PHX").region("IAD"))).contains("us-ashburn-1");
        assertThat(endpoint(offline().region("xx-newer-1"))).isEqualTo("https://iaas.xx-newer-1.oraclecloud.com");
        assertThat(endpoint(client().region("us-ashburn-1")))
                .isEqualTo(auth.uri().toString());

        var provider = SimpleAuthenticationDetailsProvider.builder()
                .userId("u")
                .tenantId("t")
                .fingerprint("f")
                .privateKeySupplier(new SimplePrivateKeySupplier(directory + "/key.pem"));
        assertRefused(offline().credentials(provider.build()), "region must be set");
        provider.region(Region.US_PHOENIX_1);
        assertThat(endpoint(offline().credentials(provider.build()))).contains("us-phoenix-1");
        assertThat(endpoint(offline().credentials(provider.build()).region("us-ashburn-1")))
                .contains("us-ashburn-1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "me:p%40ss@"})
    void requestsAndRenewalsGoThroughTheProxy(String login) throws IOException {
        String first = session(AGEING);
        auth.proxyLogin = login.isEmpty() ? "" : "me:p@ss";
        try (AuthStandIn direct = new AuthStandIn(certificate, key);
                OciStorage oci = offline()
                        .endpoint(direct.uri())
                        .proxy(URI.create("http://" + login + auth.uri().getAuthority()))
                        .build()) {
            String renewed = awaitRenewal(first);
            assertThat(oci.dataset(VOLUME).name()).isEqualTo("ST$" + renewed);
            assertThat(auth.targets).allMatch(target -> target.startsWith(direct.uri() + "/"));
            assertThat(direct.targets).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"proxy:3128", "http://me:s3cret@proxy", "socks5://me:s3cret@proxy:1080", "http://proxy:99999"})
    void aMalformedProxyIsRefusedAndNotShown(String address) {
        assertThatThrownBy(() -> offline().proxy(URI.create(address)))
                .isInstanceOf(InvalidValueException.class)
                .hasMessageContaining("http://host:port")
                .hasMessageNotContaining("s3cret");
    }

    /** Without an endpoint, so it must send no request, and have no session. */
    private OciStorage.Builder offline() {
        OciStorage.Builder builder = OciStorage.builder().listener(event -> warnings.add(event.message()));
        builder.settings.signIn.environment = environment;
        builder.settings.signIn.homeFile = directory.resolve("config");
        builder.settings.signIn.sessionCheckInterval = Duration.ofMillis(10);
        builder.settings.signIn.instancePrincipal = auth::instancePrincipal;
        // Version 2.2 reads these two files, and has no client of its own.
        builder.settings.signIn.resourcePrincipal = () ->
                ResourcePrincipalAuthenticationDetailsProviderBuilder.build_2_2(
                        directory + "/key.pem", null, directory + "/token", "us-phoenix-1", "argument");
        return builder;
    }

    private OciStorage.Builder client() {
        return offline().endpoint(auth.uri());
    }

    private static String signer(OciStorage.Builder builder) {
        try (OciStorage oci = builder.build()) {
            return oci.dataset(VOLUME).name();
        }
    }

    private static String endpoint(OciStorage.Builder builder) {
        try (OciStorage oci = builder.build()) {
            return oci.services().cloud().endpoint().orElseThrow();
        }
    }

    private static void assertRefused(OciStorage.Builder builder, String... words) {
        assertThatThrownBy(builder::build).isInstanceOf(FanfleetException.class).hasMessageContainingAll(words);
    }

    /** Writes a session as the CLI does, and returns its token. */
    private String session(Duration left) throws IOException {
        String token = auth.token(key.getPublic(), left);
        write("config", "[DEFAULT]\n" + SESSION);
        write("token", token);
        return token;
    }

    private String newKeyAndToken() throws IOException, GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(2048);
        KeyPair next = generator.generateKeyPair();
        String token = auth.token(next.getPublic(), FRESH);
        writeKey(next);
        write("token", token);
        return token;
    }

    private CompletableFuture<Void> holdRenewal() {
        CompletableFuture<Void> release = new CompletableFuture<>();
        auth.beforeRenewal = release::join;
        return release;
    }

    private String awaitRenewal(String old) throws IOException {
        Path file = directory.resolve("token");
        await(() -> !org.assertj.core.util.Files.contentOf(file.toFile(), UTF_8).equals(old));
        return Files.readString(file);
    }

    private void await(BooleanSupplier condition) {
        assertThat(Poller.every(Timekeeper.SYSTEM, Duration.ofMillis(10)).until(Duration.ofSeconds(30), condition))
                .as("warnings: %s", warnings)
                .isTrue();
    }

    /** Apart from the SDK's one for the whole JVM, and the JDK's for idle connections, which ends by itself. */
    private List<String> newThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !threadsBefore.contains(thread))
                .map(Thread::getName)
                .filter(name -> !name.startsWith("utf8-utils") && !name.equals("Keep-Alive-Timer"))
                .toList();
    }

    private void writeKey(KeyPair pair) throws IOException {
        write("key.pem", AuthStandIn.pem("PRIVATE KEY", pair.getPrivate().getEncoded()));
    }

    private void write(String name, String text) throws IOException {
        Files.writeString(directory.resolve(name), text.replace("=DIR/", "=" + directory + "/"));
    }
}
