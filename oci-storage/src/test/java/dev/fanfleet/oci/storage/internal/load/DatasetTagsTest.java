package dev.fanfleet.oci.storage.internal.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class DatasetTagsTest {
    private static final Map<String, String> SEALED =
            Map.of("Fanfleet-Dataset", "1:sealed:ocid1.volume.oc1.phx.a", "fanfleet-dataset-name", "imagenet");

    @Test
    void readsVersionOne() {
        assertThat(DatasetTags.read("ocid1.volume.oc1.phx.a", SEALED))
                .isEqualTo(new DatasetTags(DatasetTags.State.SEALED, Optional.of("imagenet"), Optional.empty()));
        assertThat(DatasetTags.obstacle("a", Map.of("fanfleet-dataset", "1:loading"))
                        .orElseThrow())
                .contains("not sealed");
    }

    @Test
    void anInheritedSealCountsForNothing() {
        assertThat(DatasetTags.read("ocid1.volume.oc1.phx.b", SEALED).state()).isEqualTo(DatasetTags.State.HAND_MADE);
    }

    @Test
    void refusesANewerVersionAndDamage() {
        assertThat(DatasetTags.obstacle("a", Map.of("fanfleet-dataset", "3:sealed:a"))
                        .orElseThrow())
                .contains("newer Fanfleet");
        assertThat(DatasetTags.obstacle("a", Map.of("fanfleet-dataset", "yes")).orElseThrow())
                .contains("did not write");
    }

    @Test
    void readsVersionTwo() {
        Map<String, String> tags = Map.of("fanfleet-dataset", "2:sealed:c:3/4:a", "fanfleet-dataset-name", "imagenet");

        assertThat(DatasetTags.read("c", tags))
                .isEqualTo(new DatasetTags(
                        DatasetTags.State.SEALED,
                        Optional.of("imagenet"),
                        Optional.of(new DatasetTags.Part(3, 4, "a"))));
        assertThat(DatasetTags.read("a", Map.of("fanfleet-dataset", "2:loading:1/4:"))
                        .part())
                .contains(new DatasetTags.Part(1, 4, "a"));
        assertThat(DatasetTags.obstacle("copy", tags).orElseThrow()).contains("a copy of one part");
    }
}
