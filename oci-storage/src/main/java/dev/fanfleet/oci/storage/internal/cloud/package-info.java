/** The requests of the OCI SDK, with retries and paging, in our own types. */
@NullMarked
package dev.fanfleet.oci.storage.internal.cloud;

import org.jspecify.annotations.NullMarked;
