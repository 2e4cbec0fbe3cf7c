/** The service on a loopback port, behind request signatures. */
@NullMarked
package dev.fanfleet.testkit.internal.http;

import org.jspecify.annotations.NullMarked;
