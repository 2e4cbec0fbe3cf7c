package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.internal.wire.ParsedRequest;
import dev.fanfleet.testkit.internal.wire.Response;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the operations on volumes, attachments and instances share. */
public abstract class ResourceApi<T extends ResourceModel> {
    final CloudModel cloud;
    private final Class<T> type;

    /** The lists only grow, so a position in one is a stable page token. */
    private final Map<String, List<T>> byCompartment = new HashMap<>();

    ResourceApi(CloudModel cloud, Class<T> type) {
        this.cloud = cloud;
        this.type = type;
    }

    public Response get(ParsedRequest call) {
        return cloud.find(type, call.id()).toResponse();
    }

    /** The resource that the request is to change, once its etag has been checked. */
    T target(ParsedRequest call) {
        T resource = cloud.find(type, call.id());
        resource.requireMatch(call);
        return resource;
    }

    T register(T resource) {
        byCompartment
                .computeIfAbsent(resource.compartmentId, unused -> new ArrayList<>())
                .add(resource);
        cloud.register(resource);
        return resource;
    }

    List<T> inCompartment(ParsedRequest call) {
        return byCompartment.getOrDefault(Tenancy.compartment(call.requiredQuery("compartmentId")), List.of());
    }
}
