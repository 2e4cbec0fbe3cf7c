package dev.fanfleet.accelerators;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class RenderingTest {
    @Test
    void anInventoryPrintsAsATable() {
        assertThat(Synthetic.migHost()).hasToString("""
                3 devices on 2 cards
                Device   Index  Model                        Memory       Free  NUMA  UUID
                GPU 0        0  NVIDIA A100-SXM4-40GB        40 GiB  39.45 GiB     0  GPU-aaaa
                GPU 1        1  NVIDIA A100-SXM4-40GB (MIG)  40 GiB  39.35 GiB     1  GPU-bbbb
                MIG 1:0      0  3g.20gb                           ?          ?     1  MIG-b000
                MIG 1:1      1  1g.5gb                            ?          ?     1  MIG-b111""");
    }

    @Test
    void thePictureMarksTheSelectionAndDrawsASwitchAsOneBar() {
        String html = DeviceSelector.nvidia()
                .addIndices(2, 5)
                .build()
                .select(Synthetic.linked(8, (a, b) -> Link.nvLink(18)))
                .toHtml();

        assertThat(Pattern.compile("\u2713 ([^<]+)").matcher(html).results().map(mark -> mark.group(1)))
                .containsExactly("GPU 2", "GPU 5");
        assertThat(html).containsOnlyOnce("NV18").contains("2 of 8 NVIDIA devices selected", "GPU 7");
    }

    @Test
    void textStaysText() {
        Inventory host = Synthetic.host(Synthetic.gpu(0).model("<i>&")).toBuilder()
                .addFaults(DeviceFault.at(Vendor.NVIDIA, "0000:18:00.0", "<script>"))
                .putInheritedEnvironment(Map.of("CUDA_VISIBLE_DEVICES", "0,<b>", "TOKEN", "secret"))
                .build();

        assertThat(host.toHtml())
                .doesNotContain("<i>", "<script>", "<b>", "secret")
                .contains("&lt;i&gt;&amp;", "&lt;script&gt;", "&lt;b&gt;", ">lost<");
    }
}
