package dev.fanfleet.oci.storage.internal.signin;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.internal.text.MessageText;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A profile's own keys, and those that it inherits from {@code DEFAULT}. */
record Profile(Path file, String name, Map<String, String> own, Map<String, String> inherited) {
    static final String DEFAULT = "DEFAULT";

    Optional<String> get(String key) {
        return Optional.ofNullable(own.getOrDefault(key, inherited.get(key))).filter(value -> !value.isEmpty());
    }

    boolean has(String key) {
        return get(key).isPresent();
    }

    boolean hasOwn(String key) {
        return own.containsKey(key) && has(key);
    }

    String require(String key) {
        return get(key).orElseThrow(() -> refusal("it sets no " + key + ".", null));
    }

    Path path(String key) {
        return expandHome(require(key));
    }

    /** The key with its value, for a message. */
    String describe(String key) {
        return key + " " + MessageText.quoted(require(key));
    }

    FanfleetException refusal(String problem, @Nullable Throwable cause) {
        return new FanfleetException("Cannot use " + this + ": " + problem, cause);
    }

    static Path expandHome(String path) {
        return Path.of(path.matches("~([/\\\\].*)?") ? System.getProperty("user.home") + path.substring(1) : path);
    }

    /** Without the keys, which may hold secrets. */
    @Override
    public String toString() {
        return "profile " + MessageText.quoted(name) + " of the OCI configuration file "
                + MessageText.quoted(file.toString());
    }
}
