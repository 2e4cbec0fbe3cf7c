package dev.fanfleet.oci.storage.internal.signin;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.internal.text.Invisible;
import dev.fanfleet.core.internal.text.MessageText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/**
 * Chooses the file and the profile. The variables of Oracle's tools count only where the home file or its {@code DEFAULT}
 * is missing, so that they never change the user of a program that works without them.
 */
final class ProfileFinder {
    private static final String FILE_VARIABLE = "OCI_CLI_CONFIG_FILE";
    private static final String PROFILE_VARIABLE = "OCI_CLI_PROFILE";

    private ProfileFinder() {}

    static Profile find(SignIn signIn) {
        Optional<Path> cliFile = signIn.variable(FILE_VARIABLE).map(Profile::expandHome);
        Optional<Path> fallback = cliFile.or(
                        () -> signIn.variable("OCI_CONFIG_FILE").map(Profile::expandHome))
                .filter(file -> signIn.configFile == null && !Files.exists(signIn.homeFile));
        Path file = signIn.configFile != null
                ? Profile.expandHome(signIn.configFile.toString())
                : fallback.orElse(signIn.homeFile);
        if (signIn.configFile == null
                && cliFile.filter(other -> !other.equals(file)).isPresent()) {
            signIn.warn(FILE_VARIABLE + " is passed over, since " + file + " exists. Set configFile to choose.");
        }

        ConfigReader config = read(file, signIn);
        Map<String, String> defaults = config.profiles().getOrDefault(Profile.DEFAULT, Map.of());
        String name = name(signIn, fallback.isPresent() || defaults.isEmpty());
        Map<String, String> own = config.profiles().get(name);
        Profile profile = new Profile(file, name, own == null ? Map.of() : own, defaults);
        if (own == null) {
            String names = String.join(", ", config.profiles().keySet());
            throw profile.refusal(
                    "it has no such profile" + (names.isEmpty() ? "" : ", only " + MessageText.quoted(names))
                            + ". Name another, or run `oci setup config`.",
                    null);
        }
        config.warnings(name).forEach(signIn::warn);
        return profile;
    }

    private static String name(SignIn signIn, boolean variableCounts) {
        if (signIn.profile != null) {
            return Invisible.strip(signIn.profile);
        }
        String cliProfile = signIn.variable(PROFILE_VARIABLE).orElse(Profile.DEFAULT);
        if (variableCounts || cliProfile.equals(Profile.DEFAULT)) {
            return cliProfile;
        }
        signIn.warn(PROFILE_VARIABLE + " is passed over, since the file has a DEFAULT profile. Set profile to choose.");
        return Profile.DEFAULT;
    }

    private static ConfigReader read(Path file, SignIn signIn) {
        try {
            return ConfigReader.read(file);
        } catch (IOException e) {
            throw new FanfleetException(
                    "Cannot read the OCI configuration file " + MessageText.quoted(file.toString()) + ": "
                            + MessageText.visible(String.valueOf(e.getMessage()))
                            + ". Run `oci setup config`, or name another file." + signIn.cliAuthHint(),
                    e);
        }
    }
}
