package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.internal.wire.JsonObject;
import dev.fanfleet.testkit.internal.wire.ParsedRequest;
import dev.fanfleet.testkit.internal.wire.Response;
import dev.fanfleet.testkit.internal.wire.ServiceError;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The operations on instance pools, cluster networks and compute clusters. */
public final class InstanceGroupApi {
    private record InstanceGroup(
            GroupKind kind, String compartmentId, String domain, Instant created, List<InstanceModel> members) {}

    private final CloudModel cloud;
    private final Map<String, InstanceGroup> groups = new HashMap<>();

    InstanceGroupApi(CloudModel cloud) {
        this.cloud = cloud;
    }

    /** Makes a group in the compartment of its first member. */
    public String addExisting(GroupKind kind, List<String> instanceIds) {
        Optional<InstanceModel> first = instances(instanceIds).stream().findFirst();
        String id = cloud.newId(kind.idType);
        String compartment = first.map(instance -> instance.compartmentId).orElse(Tenancy.COMPARTMENT);
        String domain = first.map(instance -> instance.domain)
                .orElse(cloud.region.domains().get(0));
        groups.put(id, new InstanceGroup(kind, compartment, domain, cloud.now(), new ArrayList<>()));
        setMembers(id, instanceIds);
        return id;
    }

    public void setMembers(String id, List<String> instanceIds) {
        InstanceGroup group = Optional.ofNullable(groups.get(id)).orElseThrow(() -> ServiceError.notFound(id));
        List<InstanceModel> members = instances(instanceIds);
        if (group.kind() == GroupKind.COMPUTE_CLUSTER) {
            group.members().forEach(instance -> instance.computeClusterId = null);
            members.forEach(instance -> instance.computeClusterId = id);
        }
        group.members().clear();
        group.members().addAll(members);
    }

    public Response get(GroupKind kind, ParsedRequest call) {
        InstanceGroup group = find(kind, call);
        return Response.ok(new JsonObject()
                .put("id", call.id())
                .put("compartmentId", group.compartmentId())
                .put("availabilityDomain", kind == GroupKind.COMPUTE_CLUSTER ? group.domain() : null)
                .put("size", kind == GroupKind.INSTANCE_POOL ? group.members().size() : null)
                .put("displayName", kind.idType)
                .put("lifecycleState", kind.state)
                .put("timeCreated", ResourceModel.TIMESTAMP.format(group.created()))
                .toString());
    }

    public Response listMembers(GroupKind kind, ParsedRequest call) {
        String compartment = Tenancy.compartment(call.requiredQuery("compartmentId"));
        List<InstanceModel> members = find(kind, call).members();
        return new Paginator(cloud, call)
                .of(members, member -> member.compartmentId.equals(compartment), InstanceGroupApi::summary);
    }

    /** Unlike an instance, a group member has its state in the field "state", and capitalized, as in "Running". */
    private static JsonObject summary(InstanceModel instance) {
        String state = instance.state();
        return instance.commonJson()
                .put("lifecycleState", null)
                .put("state", state.charAt(0) + state.substring(1).toLowerCase(Locale.ROOT))
                .put("shape", instance.spec.shape())
                .put("region", "phx");
    }

    private InstanceGroup find(GroupKind kind, ParsedRequest call) {
        return Optional.ofNullable(groups.get(call.id()))
                .filter(group -> group.kind() == kind)
                .orElseThrow(() -> ServiceError.notFound(call.id()));
    }

    private List<InstanceModel> instances(List<String> ids) {
        return ids.stream().map(id -> cloud.find(InstanceModel.class, id)).toList();
    }
}
