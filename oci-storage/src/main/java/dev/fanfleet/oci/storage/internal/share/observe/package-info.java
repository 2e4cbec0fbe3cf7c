/** Reads the cloud into immutable snapshots. Changes nothing. */
@NullMarked
package dev.fanfleet.oci.storage.internal.share.observe;

import org.jspecify.annotations.NullMarked;
