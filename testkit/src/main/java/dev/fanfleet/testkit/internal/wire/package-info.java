/** The service's wire format: requests, responses, errors and JSON. */
@NullMarked
package dev.fanfleet.testkit.internal.wire;

import org.jspecify.annotations.NullMarked;
