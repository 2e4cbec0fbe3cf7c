package dev.fanfleet.testkit.internal.service;

import dev.fanfleet.testkit.internal.wire.Request;
import java.time.Instant;

/** One line of the request log. */
public record RequestLogEntry(Instant time, String operation, Request request, int status) {}
