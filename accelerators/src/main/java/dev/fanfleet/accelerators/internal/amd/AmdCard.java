package dev.fanfleet.accelerators.internal.amd;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.DeviceFault;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.Size;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * One physical card: its KFD nodes, and the files of its PCI device.
 *
 * @param nodes one for a whole GPU, or one for each partition that could be read
 */
record AmdCard(Sysfs files, List<KfdNode> nodes) {
    /** By PCI device id, as in libdrm's amdgpu.ids. Many cards have no {@code product_name}, and others give their board's name. */
    private static final Map<Long, String> INSTINCT = Map.ofEntries(
            Map.entry(0x738cL, "MI100"),
            Map.entry(0x740fL, "MI210"),
            Map.entry(0x7408L, "MI250X"),
            Map.entry(0x740cL, "MI250X/MI250"),
            Map.entry(0x74a0L, "MI300A"),
            Map.entry(0x74a1L, "MI300X"),
            Map.entry(0x74b5L, "MI300X VF"),
            Map.entry(0x74a9L, "MI300X HF"),
            Map.entry(0x74bdL, "MI300X HF"),
            Map.entry(0x74a2L, "MI308X"),
            Map.entry(0x74b6L, "MI308X"),
            Map.entry(0x74a8L, "MI308X HF"),
            Map.entry(0x74a5L, "MI325X"),
            Map.entry(0x74b9L, "MI325X VF"),
            Map.entry(0x75a0L, "MI350X"),
            Map.entry(0x75b0L, "MI350X VF"),
            Map.entry(0x75a3L, "MI355X"),
            Map.entry(0x75b3L, "MI355X VF"));

    KfdNode first() {
        return nodes.get(0);
    }

    Optional<String> id() {
        return files.text(file("unique_id"))
                .filter(id -> id.matches("\\p{XDigit}{1,16}") && !id.matches("0+"))
                .map(id -> String.format("GPU-%016x", new BigInteger(id, 16)))
                .or(first()::id);
    }

    /** The partition mode, unless the card is whole. Where the kernel does not name it, the nodes show it. */
    private Optional<String> mode() {
        int partitions = Math.max(nodes.size(), nodes.get(nodes.size() - 1).function() + 1);
        if (partitions == 1) {
            return files.text(file("current_compute_partition")).filter(AmdRules.MODES::contains);
        }
        boolean oneDieEach = first().value("num_xcc").orElse(0L) == 1;
        String seen = oneDieEach || partitions > 4 ? "CPX" : AmdRules.MODES.get(partitions - 2);
        return files.text(file("current_compute_partition"))
                .filter(AmdRules.MODES::contains)
                .or(() -> Optional.of(seen));
    }

    /** The card, followed by its partitions if it has any. */
    List<Accelerator> devices(int index, Optional<String> uuid, Optional<Long> numaNode) {
        Accelerator card = whole(index, uuid, numaNode);
        List<Accelerator> devices = new ArrayList<>(List.of(card));
        mode().ifPresent(mode -> {
            boolean numbered = nodes.stream().map(KfdNode::function).distinct().count() == nodes.size();
            for (KfdNode node : nodes) {
                Accelerator.Builder partition = common(node, numaNode)
                        .sliceOf(card, mode)
                        .index(numbered ? node.function() : devices.size() - 1);
                // Before ROCm 7, all partitions have the card's id. Since then, the first still may.
                node.id().filter(id -> !id().equals(Optional.of(id))).ifPresent(partition::uuid);
                node.memory().ifPresent(partition::totalMemory);
                devices.add(partition.build());
            }
        });
        return devices;
    }

    private Accelerator whole(int index, Optional<String> uuid, Optional<Long> numaNode) {
        boolean split = mode().isPresent();
        Accelerator.Builder card = common(first(), numaNode).index(index).migEnabled(split);
        uuid.ifPresent(card::uuid);
        first().pciAddress().ifPresent(card::pciAddress);
        Optional<Size> total = size("mem_info_vram_total").or(() -> split ? Optional.empty() : first().memory());
        Optional<Size> used = size("mem_info_vram_used").or(() -> split ? Optional.empty() : first().usedMemory());
        total.ifPresent(card::totalMemory);
        used.ifPresent(card::usedMemory);
        if (total.isPresent() && used.isPresent()) {
            card.freeMemory(
                    Size.bytes(Math.max(0, total.get().toBytes() - used.get().toBytes())));
        }
        files.number(file("gpu_busy_percent"))
                .filter(percent -> percent <= 100)
                .ifPresent(percent -> card.utilization(percent.intValue()));
        health().forEach(card::putProperty);
        return card.build();
    }

    private Accelerator.Builder common(KfdNode node, Optional<Long> numaNode) {
        Accelerator.Builder device = Accelerator.builder(Vendor.AMD);
        node.value("device_id")
                .flatMap(id -> Optional.ofNullable(INSTINCT.get(id)))
                .map(model -> "AMD Instinct " + model)
                .or(() -> files.text(file("product_name")))
                .ifPresent(device::model);
        // The driver that is part of the kernel has no version of its own.
        files.text("amdgpu/version").or(() -> files.text("osrelease")).ifPresent(device::driverVersion);
        files.number(file("numa_node")).or(() -> numaNode).ifPresent(number -> device.numaNode(number.intValue()));
        files.text(file("local_cpulist")).ifPresent(device::cpuAffinity);
        node.properties().forEach(device::putProperty);
        if (!files.lines("groups").isEmpty()) {
            device.putProperty(AmdRules.GROUPS, String.join(",", new TreeSet<>(files.lines("groups"))));
        }
        return device;
    }

    /** The properties that the health checks read. One that the kernel does not give is left out. */
    private Map<String, String> health() {
        Map<String, String> health = new LinkedHashMap<>();
        for (String block : files.find(file("ras/"), "_err_count")) {
            String name = block.contains("xgmi") ? "xgmi.errors.uncorrected" : "ecc.errors.uncorrected.volatile.total";
            files.value(block, "ue:")
                    .ifPresent(count ->
                            health.put(name, "" + (count + Long.parseLong(health.getOrDefault(name, "0")))));
        }
        List<String> pages = files.lines(file("ras/gpu_vram_bad_pages"));
        if (!pages.isEmpty()) {
            health.put("retired_pages.pending", "" + count(pages, ": P"));
            health.put("retired_pages.failure", "" + count(pages, ": F"));
        }
        Stream.of("current_link_width", "../../current_link_width")
                .flatMap(name -> files.number(file(name)).stream())
                .min(Comparator.naturalOrder())
                .ifPresent(width -> health.put("pcie.link.width.current", "" + width));
        files.number(file("max_link_width")).ifPresent(width -> health.put("pcie.link.width.max", "" + width));
        return health;
    }

    /** A bad page that is not retired can still be given to a program. */
    Optional<DeviceFault> fault() {
        List<String> pages = files.lines(file("ras/gpu_vram_bad_pages"));
        return first().pciAddress()
                .filter(address -> count(pages, ": P") + count(pages, ": F") > 0)
                .map(address -> DeviceFault.at(Vendor.AMD, address, "a page of bad memory is not retired"));
    }

    private static long count(List<String> pages, String state) {
        return pages.stream().filter(page -> page.endsWith(state)).count();
    }

    private Optional<Size> size(String name) {
        return files.number(file(name)).map(Size::bytes);
    }

    private String file(String name) {
        return first().pciAddress().orElse("unknown") + "/" + name;
    }
}
