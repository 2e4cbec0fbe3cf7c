/** A launcher for tests of code that submits jobs. It needs no shell and no other library. */
@NullMarked
package dev.fanfleet.launch.testing;

import org.jspecify.annotations.NullMarked;
