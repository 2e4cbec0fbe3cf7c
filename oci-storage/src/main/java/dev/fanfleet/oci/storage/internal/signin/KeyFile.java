package dev.fanfleet.oci.storage.internal.signin;

import com.oracle.bmc.http.client.pki.PemEncryptedKeyException;
import com.oracle.bmc.http.client.pki.PemEncryptionException;
import com.oracle.bmc.http.signing.internal.PEMFileRSAPrivateKeySupplier;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A profile's private key, known to be readable. The SDK's own errors call a missing passphrase a wrong one. */
final class KeyFile {
    private static final String KEY = "key_file";
    private static final int LARGEST_FILE = 1 << 20;

    final Path path;
    final @Nullable String passphrase;

    KeyFile(Profile profile, SignIn signIn) {
        path = profile.path(KEY);
        passphrase = signIn.passphrase != null
                ? new String(signIn.passphrase)
                : profile.get("pass_phrase").orElse(null);
        try (InputStream in = Files.newInputStream(path)) {
            InputStream key = new ByteArrayInputStream(in.readNBytes(LARGEST_FILE));
            var unused = new PEMFileRSAPrivateKeySupplier(key, passphrase == null ? null : passphrase.toCharArray());
        } catch (IOException e) {
            throw profile.refusal(
                    "its " + profile.describe(KEY) + " cannot be read ("
                            + e.getClass().getSimpleName() + ").",
                    e);
        } catch (RuntimeException e) {
            throw profile.refusal("its " + profile.describe(KEY) + " " + problem(e), e);
        }
    }

    private static String problem(RuntimeException e) {
        if (e.getCause() instanceof PemEncryptedKeyException) {
            return "is encrypted, and no passphrase was given. Set passphrase on OciStorage.";
        }
        if (e.getCause() instanceof PemEncryptionException) {
            return "cannot be decrypted. The passphrase is wrong, or the cipher is not AES.";
        }
        return "holds no RSA private key that the OCI SDK reads. It must be in PEM format; an encrypted one needs AES and Unix line ends.";
    }
}
