package dev.fanfleet.testkit.contract;

import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Function;
import java.util.stream.Stream;

/** The service that the contract runs against. Nothing here has a default that could reach an account by accident. */
record Target(
        Path configFile,
        String profile,
        Optional<URI> endpoint,
        String compartmentId,
        List<String> instanceIds,
        Duration pollInterval,
        Duration waitLimit) {
    static final String PREFIX = "fanfleet.acceptance.";

    static Target read(Properties properties) {
        Function<String, Optional<String>> given = name ->
                Optional.ofNullable(properties.getProperty(PREFIX + name)).filter(value -> !value.isBlank());
        List<String> missing = Stream.of("config", "compartment", "instances")
                .filter(name -> given.apply(name).isEmpty())
                .map(name -> "-D" + PREFIX + name)
                .toList();
        if (!missing.isEmpty()) {
            throw new IllegalArgumentException(
                    "The acceptance check needs " + String.join(", ", missing) + "; see docs/testing.md");
        }
        List<String> instances = Stream.of(
                        given.apply("instances").orElseThrow().split(",", -1))
                .map(String::strip)
                .distinct()
                .toList();
        if (instances.size() != 2 || !instances.stream().allMatch(id -> id.startsWith("ocid1.instance."))) {
            throw new IllegalArgumentException(
                    PREFIX + "instances must be two different instance ids with a comma between, but is " + instances);
        }
        return new Target(
                Path.of(given.apply("config").orElseThrow()),
                given.apply("profile").orElse("DEFAULT"),
                given.apply("endpoint").map(URI::create),
                given.apply("compartment").orElseThrow(),
                instances,
                Duration.parse(given.apply("pollInterval").orElse("PT3S")),
                Duration.parse(given.apply("waitLimit").orElse("PT30M")));
    }

    Clients connect() {
        return Clients.of(configFile, profile, endpoint);
    }
}
