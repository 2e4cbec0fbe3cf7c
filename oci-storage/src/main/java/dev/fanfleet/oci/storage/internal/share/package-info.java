/** Brings a share from what is observed to what is wanted, and takes it down again. */
@NullMarked
package dev.fanfleet.oci.storage.internal.share;

import org.jspecify.annotations.NullMarked;
