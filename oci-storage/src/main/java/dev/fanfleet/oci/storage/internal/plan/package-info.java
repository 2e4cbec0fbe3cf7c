/** The arithmetic of a share, in pure functions: which node reads which volume, and which volume each clone is made from. */
@NullMarked
package dev.fanfleet.oci.storage.internal.plan;

import org.jspecify.annotations.NullMarked;
