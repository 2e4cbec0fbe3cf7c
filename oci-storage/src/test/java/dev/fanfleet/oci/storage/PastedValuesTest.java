package dev.fanfleet.oci.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Size;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PastedValuesTest {
    private static final String COMPARTMENT = "ocid1.compartment.oc1..a";

    private final VirtualCloud cloud = new VirtualCloud(1);
    private final List<String> nodes = cloud.sim.addInstances(2);
    private final List<String> scripts = new ArrayList<>();
    private final OciStorage oci = cloud.client()
            .nodeShells(node -> command -> {
                scripts.add(command.arguments().get(2));
                return CommandResult.of(0, "", "");
            })
            .build();

    @ParameterizedTest
    @ValueSource(
            strings = {"/mnt/my data ", " /mnt/my data\n", "\ufeff/mnt/my data\u200e", "/mnt/\u200bmy data\u3000\u00a0"
            })
    void aShareIsMountedAtThePathThatItsDescriptionShows(String path) {
        Multiattach wanted = cloud.share(oci, nodes).mountAt(path).build();

        assertThat(oci.apply(oci.plan(wanted)).mount().path()).isEqualTo("/mnt/my data");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/mnt/\u30c7\u30fc\u30bf\u3000v2", "/mnt/my\u00a0data"})
    void aSpaceInsideThePathKeepsItsKind(String path) {
        Multiattach wanted = cloud.share(oci, nodes).mountAt(path).build();

        assertThat(oci.apply(oci.plan(wanted)).mount().path()).isEqualTo(path);
    }

    @Test
    void aShareIsReleasedWhereverItWasMounted() {
        oci.apply(oci.plan(cloud.share(oci, nodes).mountAt("/elsewhere").build()));

        oci.release(cloud.share(oci, nodes).mountAt("/mnt/data ").build());

        assertThat(scripts).filteredOn("fanfleet-unmount"::equals).hasSize(2);
        assertThat(cloud.attachedNodes()).isEmpty();
    }

    @Test
    void aRefusalShowsTheStrayCharacter() {
        refused(() -> oci.dataset(cloud.datasetId + "\u200b"), cloud.datasetId + "\\u200b");
        refused(() -> Loader.instance("\ufeff" + nodes.get(0)), "\\ufeff" + nodes.get(0));
        refused(() -> cloud.share(oci, nodes).name("run\u00a0").build(), "run\\u00a0");
        refused(() -> volume().compartment(COMPARTMENT + "\u200e").build(), COMPARTMENT + "\\u200e");
        refused(() -> volume().name("images\u200b").build(), "images\\u200b");
        refused(() -> volume().availabilityDomain("Uocm:PHX-AD-1\u00a0").build(), "AD-1\\u00a0");
        refused(() -> loader().shape("VM.Standard.E4.Flex ").build(), "\"VM.Standard.E4.Flex \"");
        refused(() -> Content.directoryOnLoader("/data\u2060"), "/data\\u2060");
        assertThatThrownBy(() -> oci.plan(
                        cloud.share(oci, List.of(nodes.get(0) + "\u200b")).build()))
                .hasMessageContaining(nodes.get(0) + "\\u200b");
    }

    @Test
    void aPublicKeySavedWithAByteOrderMarkIsTheSameKey() {
        assertThat(loader().sshPublicKey("\ufeffssh-ed25519\u00a0AAAA\r\n").build())
                .isEqualTo(loader().build());
    }

    private static DatasetVolume.Builder volume() {
        return DatasetVolume.builder()
                .name("images")
                .compartment(COMPARTMENT)
                .availabilityDomain("Uocm:PHX-AD-1")
                .size(Size.gibibytes(50));
    }

    private static TemporaryLoader.Builder loader() {
        return Loader.temporary()
                .image("ocid1.image.oc1.phx.a")
                .subnet("ocid1.subnet.oc1.phx.a")
                .sshPublicKey("ssh-ed25519 AAAA");
    }

    private static void refused(ThrowingCallable call, String shown) {
        assertThatThrownBy(call).isInstanceOf(InvalidValueException.class).hasMessageContaining(shown);
    }
}
