/** What the built-in checks share: probe scripts, parsing their output, and comparing hosts. */
@NullMarked
package dev.fanfleet.launch.preflight.internal.probe;

import org.jspecify.annotations.NullMarked;
