package dev.fanfleet.oci.storage.internal.signin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fanfleet.core.internal.text.Invisible;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads an OCI configuration file as the OCI CLI does, which is with Python's configparser.
 *
 * <p>The SDK's reader takes {@code [PROD] # env=prod} for a key and does not know {@code User=} for {@code user}, so it
 * can sign as another profile's user. What only that reader accepts, indented and repeated keys, keeps its meaning and
 * gives a warning. A line may hold a passphrase, so messages give its number and never its text.
 */
final class ConfigReader {
    private static final int LARGEST_FILE = 1 << 20;
    private static final Set<String> ONE_WORD_KEYS = Set.of("user", "tenancy", "fingerprint", "region");
    private static final Set<String> OTHER_SIGNING_KEYS = Set.of("key_file", "pass_phrase");
    private static final Pattern HEADER = Pattern.compile("\\[([^\\]]*)]\\s*[#;].*|\\[(.*)][^\\]]*", Pattern.DOTALL);
    private static final Pattern SEPARATOR = Pattern.compile("[=:]");

    private final List<Warning> warnings = new ArrayList<>();
    private final Map<String, Map<String, String>> profiles = new TreeMap<>();
    private String profile = "";
    private String previousKey = "";
    private int previousIndent;
    private int number;

    private record Warning(String profile, String text) {}

    private ConfigReader() {}

    static ConfigReader read(Path file) throws IOException {
        ConfigReader reader = new ConfigReader();
        for (String line : lines(file)) {
            reader.readLine(line);
        }
        return reader;
    }

    /** The keys of each profile, by its name. */
    Map<String, Map<String, String>> profiles() {
        return profiles;
    }

    /** The warnings about this profile and {@code DEFAULT}. */
    List<String> warnings(String name) {
        return warnings.stream()
                .filter(warning ->
                        warning.profile().equals(name) || warning.profile().equals(Profile.DEFAULT))
                .map(Warning::text)
                .toList();
    }

    private static List<String> lines(Path file) throws IOException {
        try (InputStream in = new FileInputStream(file.toFile())) {
            byte[] bytes = in.readNBytes(LARGEST_FILE + 1);
            if (bytes.length > LARGEST_FILE) {
                throw new IOException("it is larger than 1 MiB, which is the limit");
            }
            return new String(bytes, UTF_8).lines().toList();
        }
    }

    private void readLine(String line) throws IOException {
        number++;
        String visible = Invisible.remove(line);
        String text = visible.strip();
        if (text.isEmpty() || text.startsWith("#") || text.startsWith(";")) {
            return;
        }
        int indent = visible.indexOf(text.charAt(0));
        // To the CLI, a line that is indented more than the key above it is the rest of that key's value.
        boolean continues = !previousKey.isEmpty() && indent > previousIndent;
        if (text.startsWith("[")) {
            readHeader(text);
        } else if (!continues) {
            previousKey = readKey(line);
            previousIndent = indent;
        } else if (text.contains("=")) {
            warn(readKey(line), "is indented, so the OCI CLI takes it for part of the value above");
        } else {
            require(!signs(previousKey), "continues the value of " + previousKey + ", which must be on one line");
        }
    }

    private void readHeader(String text) throws IOException {
        Matcher header = HEADER.matcher(text);
        require(header.matches(), "lacks the ] after a profile's name");
        profile = header.group(header.group(1) != null ? 1 : 2).strip();
        require(!profile.isEmpty(), "names no profile");
        profiles.putIfAbsent(profile, new HashMap<>());
        previousKey = "";
    }

    private String readKey(String line) throws IOException {
        String[] parts = SEPARATOR.split(line, 2);
        String written = Invisible.strip(parts[0]);
        require(parts.length == 2 && !written.isEmpty(), "is not key=value, a [profile] or a comment");
        require(!profile.isEmpty(), "comes before the first [profile]");
        String key = written.toLowerCase(Locale.ROOT);
        String value = value(key, parts[1]);
        Map<String, String> keys = profiles.computeIfAbsent(profile, name -> new HashMap<>());
        if (!keys.getOrDefault(key, value).equals(value)) {
            warn(key, "repeats a key of its profile with another value, which the OCI CLI refuses");
        }
        // Of repeated keys, the SDK takes the last that is in lower case.
        keys.merge(key, value, (earlier, later) -> written.equals(key) ? later : earlier);
        return key;
    }

    /** Quotes and a comment are taken off only where they cannot be part of the value. */
    private static String value(String key, String text) {
        return ONE_WORD_KEYS.contains(key)
                ? Invisible.strip(text)
                        .split("\\s[#;]", 2)[0]
                        .replaceAll("[\"']", "")
                        .strip()
                : text.trim();
    }

    private static boolean signs(String key) {
        return ONE_WORD_KEYS.contains(key) || OTHER_SIGNING_KEYS.contains(key);
    }

    private void require(boolean holds, String problem) throws IOException {
        if (!holds) {
            throw new IOException("line " + number + " " + problem);
        }
    }

    private void warn(String key, String problem) {
        if (signs(key)) {
            warnings.add(new Warning(
                    profile,
                    "Line " + number + " of the OCI configuration file sets " + key + ", and " + problem + "."));
        }
    }
}
