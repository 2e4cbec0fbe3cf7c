/** Plans, applies, finds and releases shares. Data flows one way: observe, then diff, then execute the steps. */
@NullMarked
package dev.fanfleet.oci.storage.internal.share;

import org.jspecify.annotations.NullMarked;
