/** Quoting and layout for shell, plain text and HTML. */
@NullMarked
package dev.fanfleet.core.internal.text;

import org.jspecify.annotations.NullMarked;
