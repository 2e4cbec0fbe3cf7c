/** Finds a profile of the OCI configuration, and gives the credentials that it asks for. */
@NullMarked
package dev.fanfleet.oci.storage.internal.signin;

import org.jspecify.annotations.NullMarked;
