/** One profile for each vendor, and the device rules that launch shares. This is the only internal package that launch may use. */
@NullMarked
package dev.fanfleet.accelerators.internal.profile;

import org.jspecify.annotations.NullMarked;
