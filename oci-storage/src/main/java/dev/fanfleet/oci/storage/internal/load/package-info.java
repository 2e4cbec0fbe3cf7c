/** Fills a volume and seals it as a dataset. */
@NullMarked
package dev.fanfleet.oci.storage.internal.load;

import org.jspecify.annotations.NullMarked;
