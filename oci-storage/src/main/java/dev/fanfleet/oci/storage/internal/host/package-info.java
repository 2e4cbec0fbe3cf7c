/** What runs on one node: logging in, mounting, verifying and unmounting. */
@NullMarked
package dev.fanfleet.oci.storage.internal.host;

import org.jspecify.annotations.NullMarked;
