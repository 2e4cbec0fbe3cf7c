/** A report as text, as HTML and as a remedy script. */
@NullMarked
package dev.fanfleet.launch.preflight.internal.report;

import org.jspecify.annotations.NullMarked;
