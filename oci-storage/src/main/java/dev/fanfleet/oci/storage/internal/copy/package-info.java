/** Copies a sealed dataset to another availability domain or region. */
@NullMarked
package dev.fanfleet.oci.storage.internal.copy;

import org.jspecify.annotations.NullMarked;
