/** A small training service over HTTP. */
@NullMarked
package dev.fanfleet.samples.service;

import org.jspecify.annotations.NullMarked;
