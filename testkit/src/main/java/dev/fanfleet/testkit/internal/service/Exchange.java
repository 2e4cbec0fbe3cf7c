package dev.fanfleet.testkit.internal.service;

import java.time.Instant;
import java.util.Optional;

/** One line of the request log. */
public record Exchange(
        Instant time,
        String operation,
        String method,
        String target,
        String body,
        Optional<String> retryToken,
        int status) {}
