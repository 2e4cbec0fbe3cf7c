/** What every operation works with: its settings and its bounded pool. */
@NullMarked
package dev.fanfleet.oci.storage.internal.work;

import org.jspecify.annotations.NullMarked;
