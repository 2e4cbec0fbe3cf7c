/** What each vendor must supply, and discovery across vendors. */
@NullMarked
package dev.fanfleet.accelerators.internal.platform;

import org.jspecify.annotations.NullMarked;
