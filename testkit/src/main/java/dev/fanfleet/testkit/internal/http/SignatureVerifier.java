package dev.fanfleet.testkit.internal.http;

import dev.fanfleet.testkit.internal.wire.Request;
import dev.fanfleet.testkit.internal.wire.ServiceError;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.Signature;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Verifies OCI's request signatures: the key, the headers covered, the date, the body's digest and the signature. */
record SignatureVerifier(ThrowawayKey credentials) {
    private static final Pattern PARAMETER = Pattern.compile("(\\w+)=\"([^\"]*)\"");
    private static final Duration SKEW = Duration.ofMinutes(5);
    private static final List<String> ALWAYS = List.of("(request-target)", "host");
    private static final List<String> WITH_BODY = List.of("content-length", "content-type", "x-content-sha256");

    /** Empty if the request is properly signed. */
    Optional<ServiceError> check(Request request) {
        try {
            verify(request);
            return Optional.empty();
        } catch (GeneralSecurityException | IllegalArgumentException | DateTimeParseException e) {
            return Optional.of(
                    new ServiceError(401, "NotAuthenticated", "The request is not properly signed: " + e.getMessage()));
        }
    }

    private void verify(Request request) throws GeneralSecurityException {
        Map<String, String> parameters = new HashMap<>();
        PARAMETER
                .matcher(header(request, "authorization"))
                .results()
                .forEach(found -> parameters.put(found.group(1), found.group(2)));
        require(credentials.keyId().equals(parameters.get("keyId")), "the key is unknown");
        require("rsa-sha256".equals(parameters.get("algorithm")), "the algorithm must be rsa-sha256");

        List<String> signed = List.of(parameters.getOrDefault("headers", "").split(" ", -1));
        String dateHeader = signed.contains("x-date") ? "x-date" : "date";
        require(signed.containsAll(ALWAYS) && signed.contains(dateHeader), "it must cover the date and " + ALWAYS);
        // Clients sign with the wall clock, whatever clock the simulated state runs on.
        Instant date = DateTimeFormatter.RFC_1123_DATE_TIME.parse(header(request, dateHeader), Instant::from);
        require(
                Duration.between(date, Instant.now()).abs().compareTo(SKEW) <= 0,
                "the date is more than 5 minutes off");
        if (request.method().equals("POST") || request.method().equals("PUT")) {
            require(signed.containsAll(WITH_BODY), "it must cover " + WITH_BODY);
            byte[] digest =
                    MessageDigest.getInstance("SHA-256").digest(request.body().getBytes(StandardCharsets.UTF_8));
            require(
                    Base64.getEncoder().encodeToString(digest).equals(header(request, "x-content-sha256")),
                    "the body does not match its digest");
        }

        String text =
                signed.stream().map(name -> name + ": " + value(request, name)).collect(Collectors.joining("\n"));
        Signature signature = Signature.getInstance("SHA256withRSA");
        signature.initVerify(credentials.publicKey());
        signature.update(text.getBytes(StandardCharsets.UTF_8));
        require(
                signature.verify(Base64.getDecoder().decode(parameters.getOrDefault("signature", ""))),
                "the signature does not match");
    }

    private static String value(Request request, String name) {
        return name.equals("(request-target)")
                ? request.method().toLowerCase(Locale.ROOT) + " " + request.target()
                : header(request, name);
    }

    private static String header(Request request, String name) {
        return request.header(name).orElseThrow(() -> new IllegalArgumentException("it has no " + name + " header"));
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
