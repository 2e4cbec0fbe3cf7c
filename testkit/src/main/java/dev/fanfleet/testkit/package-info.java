/** An OCI simulator and a scripted shell, for tests. */
@NullMarked
package dev.fanfleet.testkit;

import org.jspecify.annotations.NullMarked;
