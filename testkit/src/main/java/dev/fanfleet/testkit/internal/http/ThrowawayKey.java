package dev.fanfleet.testkit.internal.http;

import dev.fanfleet.testkit.internal.cloud.Tenancy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.PublicKey;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;

/** A throwaway API key, and an OCI config file that names it, in a private temporary directory. */
final class ThrowawayKey implements AutoCloseable {
    private static final String USER = "ocid1.user.oc1..simulated";

    /** One key for the whole JVM, because generating it takes longer than most tests. Only simulators accept it. */
    private static final KeyPair KEYS = generate();

    private final Path configFile;
    private final Path keyFile;
    private final String fingerprint;

    ThrowawayKey(String region) {
        try {
            fingerprint = HexFormat.ofDelimiter(":")
                    .formatHex(
                            MessageDigest.getInstance("MD5").digest(publicKey().getEncoded()));
            Path directory = Files.createTempDirectory("fanfleet-oci-");
            String key = Base64.getMimeEncoder(64, new byte[] {'\n'})
                    .encodeToString(KEYS.getPrivate().getEncoded());
            keyFile = Files.writeString(
                    Files.createTempFile(directory, "key", ".pem"),
                    "-----BEGIN PRIVATE KEY-----\n" + key + "\n-----END PRIVATE KEY-----\n");
            configFile = Files.write(
                    directory.resolve("config"),
                    List.of(
                            "[DEFAULT]",
                            "user=" + USER,
                            "tenancy=" + Tenancy.ID,
                            "region=" + region,
                            "fingerprint=" + fingerprint,
                            "key_file=" + keyFile));
        } catch (IOException e) {
            throw new UncheckedIOException("Could not write the simulator's credentials", e);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    Path configFile() {
        return configFile;
    }

    String keyId() {
        return Tenancy.ID + "/" + USER + "/" + fingerprint;
    }

    PublicKey publicKey() {
        return KEYS.getPublic();
    }

    @Override
    public void close() {
        try {
            Files.deleteIfExists(keyFile);
            Files.deleteIfExists(configFile);
            Files.deleteIfExists(configFile.resolveSibling(""));
        } catch (IOException e) {
            throw new UncheckedIOException("Could not delete the simulator's credentials", e);
        }
    }

    private static KeyPair generate() {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
            generator.initialize(2048);
            return generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
