package dev.fanfleet.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.oracle.bmc.core.model.CreateVnicDetails;
import com.oracle.bmc.core.model.CreateVolumeDetails;
import com.oracle.bmc.core.model.Instance;
import com.oracle.bmc.core.model.InstanceSourceViaImageDetails;
import com.oracle.bmc.core.model.InstanceSummary;
import com.oracle.bmc.core.model.LaunchInstanceDetails;
import com.oracle.bmc.core.model.LaunchInstanceShapeConfigDetails;
import com.oracle.bmc.core.model.Volume;
import com.oracle.bmc.core.requests.CreateVolumeRequest;
import com.oracle.bmc.core.requests.GetClusterNetworkRequest;
import com.oracle.bmc.core.requests.GetComputeClusterRequest;
import com.oracle.bmc.core.requests.GetInstancePoolRequest;
import com.oracle.bmc.core.requests.GetInstanceRequest;
import com.oracle.bmc.core.requests.GetVolumeRequest;
import com.oracle.bmc.core.requests.LaunchInstanceRequest;
import com.oracle.bmc.core.requests.ListClusterNetworkInstancesRequest;
import com.oracle.bmc.core.requests.ListInstancePoolInstancesRequest;
import com.oracle.bmc.core.requests.ListInstancesRequest;
import com.oracle.bmc.core.requests.TerminateInstanceRequest;
import com.oracle.bmc.model.BmcException;
import dev.fanfleet.testkit.contract.Clients;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What only a real client over a real socket can show. */
@ExtendWith(OciSimulatorExtension.class)
class SdkWireTest {
    private OciSimulator simulator;
    private Clients sdk;

    @BeforeEach
    void connect(OciSimulator simulator) {
        this.simulator = simulator;
        sdk = Clients.of(simulator);
    }

    @AfterEach
    void disconnect() {
        sdk.close();
    }

    @Test
    void aLostReplyIsADroppedConnectionAndItsRetryMakesNothingNew() {
        simulator.inject(Fault.lostReply());
        CreateVolumeRequest request = CreateVolumeRequest.builder()
                .opcRetryToken("once")
                .createVolumeDetails(CreateVolumeDetails.builder()
                        .compartmentId(simulator.compartmentId())
                        .availabilityDomain(simulator.availabilityDomain())
                        .displayName("données 数据")
                        .build())
                .build();

        assertThatThrownBy(() -> sdk.storage().createVolume(request))
                .isInstanceOfSatisfying(
                        BmcException.class, e -> assertThat(e.getStatusCode()).isEqualTo(-1));
        Volume volume = sdk.storage().createVolume(request).getVolume();

        assertThat(simulator.leftovers()).containsExactly(volume.getId());
        assertThat(volume.getDisplayName()).isEqualTo("données 数据");
        assertThat(simulator.requests()).extracting(SimulatedRequest::status).containsExactly(0, 200);
    }

    @Test
    void anErrorCarriesItsCodeAndARequestId() {
        String id = simulator.addVolume();
        simulator.inject(Fault.throttled());

        assertThatThrownBy(() -> sdk.storage()
                        .getVolume(GetVolumeRequest.builder().volumeId(id).build()))
                .isInstanceOfSatisfying(BmcException.class, e -> {
                    assertThat(e.getStatusCode()).isEqualTo(429);
                    assertThat(e.getServiceCode()).isEqualTo("TooManyRequests");
                    assertThat(e.getOpcRequestId()).isEqualTo("simulated-1");
                });
    }

    @Test
    void groupsAndTheirMembersCanBeRead() {
        String compartment = simulator.addCompartment();
        List<String> nodes = simulator.addInstances(
                3, InstanceSpec.builder().compartment(compartment).build());
        String pool = simulator.addInstancePool(nodes.subList(0, 1));
        String network = simulator.addClusterNetwork(nodes.subList(0, 2));
        String cluster = simulator.addComputeCluster(nodes.subList(1, 3));

        assertThat(sdk.groups()
                        .getInstancePool(GetInstancePoolRequest.builder()
                                .instancePoolId(pool)
                                .build())
                        .getInstancePool()
                        .getCompartmentId())
                .isEqualTo(compartment);
        assertThat(sdk.groups()
                        .getClusterNetwork(GetClusterNetworkRequest.builder()
                                .clusterNetworkId(network)
                                .build())
                        .getClusterNetwork()
                        .getCompartmentId())
                .isEqualTo(compartment);
        assertThat(sdk.compute()
                        .getComputeCluster(GetComputeClusterRequest.builder()
                                .computeClusterId(cluster)
                                .build())
                        .getComputeCluster()
                        .getCompartmentId())
                .isEqualTo(compartment);
        assertThat(sdk.groups()
                        .listInstancePoolInstances(ListInstancePoolInstancesRequest.builder()
                                .compartmentId(compartment)
                                .instancePoolId(pool)
                                .build())
                        .getItems())
                .extracting(InstanceSummary::getId, InstanceSummary::getState)
                .containsExactly(tuple(nodes.get(0), "Running"));
        assertThat(sdk.groups()
                        .listClusterNetworkInstances(ListClusterNetworkInstancesRequest.builder()
                                .compartmentId(compartment)
                                .clusterNetworkId(network)
                                .build())
                        .getItems())
                .extracting(InstanceSummary::getId)
                .isEqualTo(nodes.subList(0, 2));
        assertThat(sdk.compute()
                        .listInstances(ListInstancesRequest.builder()
                                .compartmentId(compartment)
                                .computeClusterId(cluster)
                                .build())
                        .getItems())
                .extracting(Instance::getId)
                .isEqualTo(nodes.subList(1, 3));
    }

    @Test
    void anInstanceIsLaunchedAndTerminated() {
        String id = sdk.compute()
                .launchInstance(LaunchInstanceRequest.builder()
                        .launchInstanceDetails(LaunchInstanceDetails.builder()
                                .compartmentId(simulator.compartmentId())
                                .availabilityDomain(simulator.availabilityDomain())
                                .shape("VM.Standard.E4.Flex")
                                .shapeConfig(LaunchInstanceShapeConfigDetails.builder()
                                        .ocpus(2f)
                                        .build())
                                .sourceDetails(InstanceSourceViaImageDetails.builder()
                                        .imageId("ocid1.image.oc1.phx.any")
                                        .build())
                                .createVnicDetails(CreateVnicDetails.builder()
                                        .subnetId("ocid1.subnet.oc1.phx.any")
                                        .build())
                                .isPvEncryptionInTransitEnabled(true)
                                .metadata(Map.of("ssh_authorized_keys", "a key"))
                                .build())
                        .build())
                .getInstance()
                .getId();

        Instance instance = sdk.compute()
                .getInstance(GetInstanceRequest.builder().instanceId(id).build())
                .getInstance();
        assertThat(instance.getLifecycleState()).isEqualTo(Instance.LifecycleState.Running);
        assertThat(instance.getLaunchOptions().getIsPvEncryptionInTransitEnabled())
                .isTrue();
        assertThat(simulator.instance(id).metadata()).containsEntry("ssh_authorized_keys", "a key");
        assertThat(simulator.leftovers()).containsExactly(id);

        sdk.compute()
                .terminateInstance(
                        TerminateInstanceRequest.builder().instanceId(id).build());
        assertThat(simulator.leftovers()).isEmpty();
    }
}
