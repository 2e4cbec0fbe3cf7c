/** Carries out steps. This is the only package that changes a share's clones, attachments or mounts. */
@NullMarked
package dev.fanfleet.oci.storage.internal.share.execute;

import org.jspecify.annotations.NullMarked;
