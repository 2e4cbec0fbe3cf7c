/** The HTTP server on a loopback port, and the check of request signatures. */
@NullMarked
package dev.fanfleet.testkit.internal.http;

import org.jspecify.annotations.NullMarked;
