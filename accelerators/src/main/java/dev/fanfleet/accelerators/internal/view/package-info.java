/** Inventories and selections as text and as HTML. */
@NullMarked
package dev.fanfleet.accelerators.internal.view;

import org.jspecify.annotations.NullMarked;
