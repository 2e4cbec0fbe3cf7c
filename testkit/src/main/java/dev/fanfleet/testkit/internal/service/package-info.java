/** The REST API over the simulated resources, free of any transport. */
@NullMarked
package dev.fanfleet.testkit.internal.service;

import org.jspecify.annotations.NullMarked;
