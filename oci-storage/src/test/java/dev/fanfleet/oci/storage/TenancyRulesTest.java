package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Size;
import dev.fanfleet.testkit.Fault;
import dev.fanfleet.testkit.InstanceSpec;
import dev.fanfleet.testkit.ScriptedShell;
import dev.fanfleet.testkit.SimulatedInstance;
import dev.fanfleet.testkit.internal.wire.JsonObject;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tenancies that demand defined tags, keep networks and instances in other compartments, and throttle. */
class TenancyRulesTest {
    private static final Content CONTENT = Content.command("download");
    private static final String COMPUTE = "ocid1.compartment.oc1..compute";
    private static final String GROUP = "ocid1.networksecuritygroup.oc1.phx.ssh";

    private final VirtualCloud cloud = new VirtualCloud(1);
    private final OciStorage oci = client().build();
    private final DatasetVolume.Builder volume = DatasetVolume.builder()
            .name("imagenet")
            .compartment(cloud.sim.compartmentId())
            .availabilityDomain(cloud.sim.availabilityDomain())
            .size(Size.gibibytes(50));
    private final TemporaryLoader.Builder vm = Loader.temporary()
            .image("ocid1.image.oc1.phx.a")
            .subnet("ocid1.subnet.oc1.phx.a")
            .sshPublicKey("ssh-ed25519 AAAA test");

    @AfterEach
    void close() {
        oci.close();
    }

    @Test
    void clonesAndRevisionsInheritDefinedTagsButNotTheCreator() {
        volume.putDefinedTag("Ops.Cost", "42").putDefinedTag("Ops.Team", "vision");
        Dataset dataset = oci.load(
                volume.build().toBuilder()
                        .putDefinedTag("Oracle-Tags.CreatedBy", "first")
                        .build(),
                vm.build(),
                CONTENT);
        assertThat(sent("CreateVolume", "definedTags"))
                .isEqualTo("{'Ops':{'Cost':'42','Team':'vision'},'Oracle-Tags':{'CreatedBy':'first'}}");

        DatasetVolume revision = DatasetVolume.builder()
                .name("second")
                .compartment(dataset.compartmentId())
                .availabilityDomain(dataset.availabilityDomain())
                .size(dataset.size())
                .putDefinedTag("ops.cost", "43")
                .build();
        oci.revise(dataset, revision, vm.build(), CONTENT);
        assertThat(sent("CreateVolume", "definedTags")).isEqualTo("{'Ops':{'Cost':'43','Team':'vision'}}");

        oci.apply(oci.plan(cloud.share(oci, List.of(node()))
                .dataset(dataset)
                .attachSource(false)
                .putCloneDefinedTag("Run.Id", "7")
                .putCloneDefinedTag("Ops.Team", "speech")
                .build()));
        assertThat(sent("CreateVolume", "definedTags"))
                .isEqualTo("{'Ops':{'Cost':'42','Team':'speech'},'Run':{'Id':'7'}}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"CostCenter", "Ops.", "Ops.Cost.Center", "Ops.Cost ", "Ops.Cost\u200b", "OPS.COST"})
    void aMalformedOrRepeatedTagNameIsRefused(String name) {
        assertThatThrownBy(volume.putDefinedTag("Ops.Cost", "1").putDefinedTag(name, "2")::build)
                .isInstanceOf(InvalidValueException.class)
                .hasMessageContaining("a name in definedTags");
        assertThatThrownBy(vm.putDefinedTag("Ops.Cost", "1").putDefinedTag(name, "2")::build)
                .hasMessageContaining("a name in definedTags");
        assertThatThrownBy(cloud.share(oci, List.of(node()))
                        .putCloneDefinedTag("Ops.Cost", "1")
                        .putCloneDefinedTag(name, "2")::build)
                .hasMessageContaining("a name in cloneDefinedTags");
    }

    @Test
    void theLoaderHasItsGroupsTagsAndCompartment() {
        vm.compartment(COMPUTE).addNetworkSecurityGroups(GROUP).putDefinedTag("Ops.Cost", "42");
        oci.load(volume.build(), vm.build(), CONTENT);

        assertThat(last("LaunchInstance").required("compartmentId")).isEqualTo(COMPUTE);
        assertThat(sent("LaunchInstance", "definedTags")).isEqualTo("{'Ops':{'Cost':'42'}}");
        assertThat(sent("LaunchInstance", "createVnicDetails"))
                .contains("'nsgIds':['" + GROUP + "']", "'definedTags':{'Ops':{'Cost':'42'}}");
        assertThatThrownBy(vm.addNetworkSecurityGroups("ocid1.securitylist.oc1.phx.a")::build)
                .hasMessageContaining("ocid1.networksecuritygroup.");
    }

    @Test
    void theLoadersLegacyMetadataEndpointsAreClosedUnlessAskedFor() {
        oci.load(volume.build(), vm.build(), CONTENT);
        assertThat(sent("LaunchInstance", "instanceOptions")).isEqualTo("{'areLegacyImdsEndpointsDisabled':true}");

        oci.load(volume.name("old").build(), vm.legacyMetadataEndpoints(true).build(), CONTENT);
        assertThat(sent("LaunchInstance", "instanceOptions")).isEqualTo("{'areLegacyImdsEndpointsDisabled':false}");
    }

    @Test
    void aResumeTerminatesTheVmThatWasLeftInAnotherCompartment() {
        leaveVm();
        oci.load(volume.build(), vm.build(), CONTENT);
        assertThat(running()).isEmpty();
    }

    @Test
    void aDeletionFindsThatVmInAddedCompartmentsAndPassesOverForbiddenOnes() {
        Dataset unfinished = leaveVm();
        String forbidden = "ocid1.compartment.oc1..forbidden";
        cloud.sim.inject(Fault.forbidden().on("ListInstances").about(forbidden).always());
        try (OciStorage other = client().addCompartments(forbidden, COMPUTE).build()) {
            other.delete(unfinished);
        }
        assertThat(running()).isEmpty();
    }

    @Test
    void aRefusalNamesEachGrantWithItsCompartment() {
        cloud.sim.inject(Fault.forbidden().on("CreateVolume"));
        assertThatThrownBy(() -> oci.load(volume.putDefinedTag("Ops.Cost", "42").build(), vm.build(), CONTENT))
                .hasMessageContaining("to manage volumes in compartment <compartment>\"")
                .hasMessageContaining("to use tag-namespaces in compartment <the namespace's compartment>\"");

        cloud.sim.inject(Fault.forbidden().on("LaunchInstance"));
        assertThatThrownBy(() -> oci.load(volume.build(), vm.build(), CONTENT))
                .hasMessageContaining("to use virtual-network-family in compartment <the subnet's compartment>\"")
                .hasMessageNotContaining("tag-namespaces");

        cloud.sim.inject(Fault.forbidden().on("GetVnic"));
        assertThatThrownBy(() -> oci.load(volume.build(), vm.build(), CONTENT))
                .hasMessageContaining("to inspect vnics in compartment <the subnet's compartment>\"");

        Nodes network = Nodes.clusterNetwork(cloud.sim.compartmentId(), "ocid1.clusternetwork.oc1.phx.a");
        assertThatThrownBy(() -> oci.plan(
                        cloud.share(oci, List.of(node())).nodes(network).build()))
                .hasMessageContainingAll("read cluster-networks", "read instance-pools");
    }

    @Test
    void throttlingIsBorneLongerThanServerErrorsUnlessALimitIsSet() {
        assertThat(minutesUntilFailure(oci, Fault.throttled())).isEqualTo(10);
        assertThat(minutesUntilFailure(oci, Fault.serverError())).isEqualTo(2);
        try (OciStorage limited = client().retryLimit(Duration.ofMinutes(3)).build()) {
            assertThat(minutesUntilFailure(limited, Fault.throttled())).isEqualTo(3);
            assertThat(minutesUntilFailure(limited, Fault.serverError())).isEqualTo(3);
        }
    }

    @Test
    void aServerErrorAfterLongThrottlingIsStillRetried() {
        Instant start = cloud.now();
        cloud.sim.inject(Fault.throttled().times(25));
        cloud.sim.inject(Fault.serverError());

        assertThat(oci.dataset(cloud.datasetId).id()).isEqualTo(cloud.datasetId);
        assertThat(cloud.sim.requests())
                .filteredOn(request -> request.status() == 500)
                .singleElement()
                .satisfies(request -> assertThat(request.time()).isAfter(start.plusSeconds(120)));
    }

    private long minutesUntilFailure(OciStorage client, Fault fault) {
        cloud.sim.clearFaults();
        cloud.sim.inject(fault.always());
        Instant start = cloud.now();
        assertThatThrownBy(() -> client.dataset(cloud.datasetId)).isInstanceOf(OciException.class);
        return Duration.between(start, cloud.now()).toMinutes();
    }

    /** Fails a load so that its VM, in another compartment, keeps running. */
    private Dataset leaveVm() {
        cloud.sim.inject(
                Fault.forbidden().on("AttachVolume", "TerminateInstance").always());
        assertThatThrownBy(
                        () -> oci.load(volume.build(), vm.compartment(COMPUTE).build(), CONTENT))
                .isInstanceOf(LoadFailedException.class);
        cloud.sim.clearFaults();
        assertThat(running())
                .singleElement()
                .matches(left -> left.compartmentId().equals(COMPUTE));
        return oci.dataset(cloud.sim.volumes().stream()
                .filter(made -> made.name().equals("imagenet"))
                .findAny()
                .orElseThrow()
                .id());
    }

    private List<SimulatedInstance> running() {
        return cloud.sim.instances().stream()
                .filter(instance -> instance.state().equals("RUNNING"))
                .toList();
    }

    private OciStorage.Builder client() {
        return cloud.client()
                .nodeShells(node -> ScriptedShell.named(node.name()).on("", command -> CommandResult.of(0, "1 5", "")));
    }

    private String node() {
        return cloud.sim.addInstance(InstanceSpec.builder().build());
    }

    /** A field of the last such request, as JSON with single quotes. */
    private String sent(String operation, String field) {
        return last(operation).object(field).orElseThrow().toString().replace('"', '\'');
    }

    private JsonObject last(String operation) {
        return JsonObject.parse(cloud.changes().stream()
                .filter(request -> request.operation().equals(operation))
                .reduce((earlier, later) -> later)
                .orElseThrow()
                .body());
    }
}
