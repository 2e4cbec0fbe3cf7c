package dev.fanfleet.testkit.internal.cloud;

import dev.fanfleet.testkit.InstanceSpec;
import dev.fanfleet.testkit.internal.wire.JsonObject;
import dev.fanfleet.testkit.internal.wire.ParsedRequest;
import dev.fanfleet.testkit.internal.wire.Response;
import dev.fanfleet.testkit.internal.wire.ServiceError;
import java.util.List;
import java.util.function.Predicate;

/** The operations on VNICs and subnets. Each instance has one VNIC, in the public subnet if it has a public address. */
public record NetworkApi(CloudModel cloud) {
    private static final String PRIVATE_SUBNET = "ocid1.subnet.oc1.phx.private";
    private static final String PUBLIC_SUBNET = "ocid1.subnet.oc1.phx.public";

    public Response listVnicAttachments(ParsedRequest call) {
        String compartment = call.requiredQuery("compartmentId");
        List<InstanceModel> candidates = call.query("instanceId")
                .map(id -> cloud.lookUp(InstanceModel.class, id).stream().toList())
                .orElseGet(() -> cloud.instances.inCompartment(call));
        Predicate<InstanceModel> wanted =
                owner -> owner.compartmentId.equals(compartment) && call.matches("vnicId", derivedId(owner, "vnic"));
        return new Paginator(cloud, call)
                .of(
                        candidates,
                        wanted,
                        owner -> derivedJson(owner, "vnicattachment")
                                .put("lifecycleState", owner.isAlive() ? "ATTACHED" : "DETACHED")
                                .put("instanceId", owner.id)
                                .put("vnicId", derivedId(owner, "vnic"))
                                .put("nicIndex", 0));
    }

    public Response getVnic(ParsedRequest call) {
        InstanceModel instance = cloud.lookUp(InstanceModel.class, call.id().replace("ocid1.vnic.", "ocid1.instance."))
                .filter(owner -> owner.isAlive() && derivedId(owner, "vnic").equals(call.id()))
                .orElseThrow(() -> ServiceError.notFound(call.id()));
        return Response.ok(derivedJson(instance, "vnic")
                .put("lifecycleState", "AVAILABLE")
                .put("privateIp", instance.privateIp)
                .put("hostnameLabel", instance.spec.hostnameLabel().orElse(null))
                .put("publicIp", instance.spec.publicIp().orElse(null))
                .put("isPrimary", true)
                .toString());
    }

    public Response getSubnet(ParsedRequest call) {
        return Response.ok(new JsonObject()
                .put("id", subnet(call.id()))
                .put("compartmentId", Tenancy.COMPARTMENT)
                .put("lifecycleState", "AVAILABLE")
                .put(
                        "subnetDomainName",
                        (call.id().equals(PRIVATE_SUBNET) ? "private" : "public") + ".vcn.oraclevcn.com")
                .put("prohibitPublicIpOnVnic", call.id().equals(PRIVATE_SUBNET))
                .toString());
    }

    public Response listPrivateIps(ParsedRequest call) {
        String subnet = subnet(call.requiredQuery("subnetId"));
        Predicate<InstanceModel> wanted = owner ->
                owner.isAlive() && subnetOf(owner.spec).equals(subnet) && call.matches("ipAddress", owner.privateIp);
        return new Paginator(cloud, call)
                .of(
                        cloud.instances.all,
                        wanted,
                        owner -> derivedJson(owner, "privateip")
                                .put("ipAddress", owner.privateIp)
                                .put("hostnameLabel", owner.spec.hostnameLabel().orElse(null))
                                .put("vnicId", derivedId(owner, "vnic"))
                                .put("isPrimary", true));
    }

    /** A label follows RFC 952 and RFC 1123, and is unique in its subnet. */
    void checkLabel(InstanceSpec spec) {
        spec.hostnameLabel().ifPresent(label -> {
            if (!label.matches("(?i)[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?")) {
                throw ServiceError.invalid("Invalid hostnameLabel " + label);
            }
            if (cloud.instances.all.stream()
                    .filter(other -> other.isAlive() && subnetOf(other.spec).equals(subnetOf(spec)))
                    .anyMatch(other ->
                            label.equalsIgnoreCase(other.spec.hostnameLabel().orElse("")))) {
                throw ServiceError.invalid("The hostnameLabel " + label + " is already used in the subnet");
            }
        });
    }

    private static String subnet(String id) {
        if (!id.equals(PRIVATE_SUBNET) && !id.equals(PUBLIC_SUBNET)) {
            throw ServiceError.notFound(id);
        }
        return id;
    }

    private static String subnetOf(InstanceSpec spec) {
        return spec.publicIp().isPresent() ? PUBLIC_SUBNET : PRIVATE_SUBNET;
    }

    private static JsonObject derivedJson(InstanceModel instance, String kind) {
        return instance.commonJson().put("id", derivedId(instance, kind)).put("subnetId", subnetOf(instance.spec));
    }

    private static String derivedId(InstanceModel instance, String kind) {
        return instance.id.replace("ocid1.instance.", "ocid1." + kind + ".");
    }
}
