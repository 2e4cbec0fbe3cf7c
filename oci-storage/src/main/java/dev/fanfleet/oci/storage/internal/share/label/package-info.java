/** The tags and attachment names that tie a resource to its share. */
@NullMarked
package dev.fanfleet.oci.storage.internal.share.label;

import org.jspecify.annotations.NullMarked;
