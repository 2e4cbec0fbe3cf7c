/** The changes that can be made to a share, as values. */
@NullMarked
package dev.fanfleet.oci.storage.internal.share.step;

import org.jspecify.annotations.NullMarked;
