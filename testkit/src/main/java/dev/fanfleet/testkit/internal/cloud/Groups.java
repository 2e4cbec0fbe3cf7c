package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.internal.wire.Call;
import dev.fanfleet.testkit.internal.wire.Json;
import dev.fanfleet.testkit.internal.wire.Refusal;
import dev.fanfleet.testkit.internal.wire.Response;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The operations on instance pools, cluster networks and compute clusters. */
public final class Groups {
    private record Group(
            GroupKind kind, String compartmentId, String domain, Instant created, List<Instance> members) {}

    private final Cloud cloud;
    private final Map<String, Group> groups = new HashMap<>();

    Groups(Cloud cloud) {
        this.cloud = cloud;
    }

    /** Makes a group in the compartment of its first member. */
    public String arrange(GroupKind kind, List<String> instanceIds) {
        Optional<Instance> first = instances(instanceIds).stream().findFirst();
        String id = cloud.newId(kind.idType);
        groups.put(
                id,
                new Group(
                        kind,
                        first.map(instance -> instance.compartmentId).orElse(Tenancy.COMPARTMENT),
                        first.map(instance -> instance.domain).orElse(Tenancy.DOMAINS.get(0)),
                        cloud.now(),
                        new ArrayList<>()));
        setMembers(id, instanceIds);
        return id;
    }

    public void setMembers(String id, List<String> instanceIds) {
        Group group = Optional.ofNullable(groups.get(id)).orElseThrow(() -> Refusal.notFound(id));
        List<Instance> members = instances(instanceIds);
        if (group.kind() == GroupKind.COMPUTE_CLUSTER) {
            group.members().forEach(instance -> instance.computeClusterId = null);
            members.forEach(instance -> instance.computeClusterId = id);
        }
        group.members().clear();
        group.members().addAll(members);
    }

    public Response get(GroupKind kind, Call call) {
        Group group = find(kind, call);
        return Response.ok(new Json()
                .put("id", call.id())
                .put("compartmentId", group.compartmentId())
                .put("availabilityDomain", kind == GroupKind.COMPUTE_CLUSTER ? group.domain() : null)
                .put("size", kind == GroupKind.INSTANCE_POOL ? group.members().size() : null)
                .put("displayName", kind.idType)
                .put("lifecycleState", kind.state)
                .put("timeCreated", Timestamps.format(group.created()))
                .toString());
    }

    public Response listMembers(GroupKind kind, Call call) {
        String compartment = Tenancy.compartment(call.requiredQuery("compartmentId"));
        return new Pages(cloud, call)
                .of(
                        find(kind, call).members(),
                        member -> Optional.of(member)
                                .filter(instance -> instance.compartmentId.equals(compartment))
                                .map(Groups::summary));
    }

    /** A member's state is a free string in another field, and in another case, than an instance's. */
    private static Json summary(Instance instance) {
        String state = instance.state();
        return instance.commonJson()
                .put("lifecycleState", null)
                .put("state", state.charAt(0) + state.substring(1).toLowerCase(Locale.ROOT))
                .put("shape", instance.spec.shape())
                .put("region", "phx");
    }

    private Group find(GroupKind kind, Call call) {
        return Optional.ofNullable(groups.get(call.id()))
                .filter(group -> group.kind() == kind)
                .orElseThrow(() -> Refusal.notFound(call.id()));
    }

    private List<Instance> instances(List<String> ids) {
        return ids.stream().map(id -> cloud.find(Instance.class, id)).toList();
    }
}
