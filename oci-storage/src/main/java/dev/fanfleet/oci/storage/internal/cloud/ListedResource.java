package dev.fanfleet.oci.storage.internal.cloud;

import java.util.List;

/** What a cache of listings needs to know about a volume or an attachment. */
public interface ListedResource {
    /** The stage of a resource that is TERMINATED or DETACHED. */
    int ENDED = Integer.MAX_VALUE;

    String id();

    /** A number that grows over the resource's life, so that the older of two records can be recognized. */
    int stage();

    /** The ids of the other resources that it refers to. */
    List<String> references();
}
