/** Dataset volumes on OCI Block Volume, shared with every node of a cluster. */
@NullMarked
package dev.fanfleet.oci.storage;

import org.jspecify.annotations.NullMarked;
