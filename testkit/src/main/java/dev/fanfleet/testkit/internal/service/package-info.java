/** The REST API as plain method calls: routing, rate limit, injected errors and the request log. */
@NullMarked
package dev.fanfleet.testkit.internal.service;

import org.jspecify.annotations.NullMarked;
