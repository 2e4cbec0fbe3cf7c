/** Pure functions from a description, a snapshot and a history to steps and obstacles. */
@NullMarked
package dev.fanfleet.oci.storage.internal.share.diff;

import org.jspecify.annotations.NullMarked;
