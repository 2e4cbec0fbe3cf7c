/** The simulated resources and the rules that govern them. */
@NullMarked
package dev.fanfleet.testkit.internal.cloud;

import org.jspecify.annotations.NullMarked;
