package dev.fanfleet.oci.storage;

import com.oracle.bmc.ConfigFileReader;
import com.oracle.bmc.auth.AbstractAuthenticationDetailsProvider;
import com.oracle.bmc.auth.ConfigFileAuthenticationDetailsProvider;
import dev.fanfleet.core.FanfleetException;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Reads a profile of an OCI configuration file. */
final class Credentials {
    private Credentials() {}

    static AbstractAuthenticationDetailsProvider read(@Nullable Path given, @Nullable String givenProfile) {
        Path file = given != null ? given : Path.of(System.getProperty("user.home"), ".oci", "config");
        String profile = givenProfile != null ? givenProfile : "DEFAULT";
        try {
            ConfigFileReader.ConfigFile config = ConfigFileReader.parse(file.toString(), profile);
            return new ConfigFileAuthenticationDetailsProvider(config);
        } catch (IOException | RuntimeException e) {
            throw new FanfleetException(
                    "Cannot read profile " + profile + " of the OCI configuration file " + file + ": " + e.getMessage()
                            + ". Run `oci setup config`, or name another file or profile.",
                    e);
        }
    }
}
