package dev.fanfleet.accelerators.internal.parse;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.accelerators.internal.device.PciAddresses;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the outputs read so far say about one card. */
public final class Draft {
    private record Slice(int number, String profile, String uuid) {}

    private static final Map<String, String> SYNONYMS = Map.of(
            "gpu_name", "name",
            "gpu_uuid", "uuid",
            "gpu_bus_id", "pci.bus_id",
            "bus_id", "pci.bus_id",
            "utilization.aip", "utilization.gpu",
            "kmd_version", "driver_version");
    private static final Pattern VERSION = Pattern.compile("\\d.*");

    private final Map<String, String> cells = new HashMap<>();
    private final Map<String, String> properties = new LinkedHashMap<>();
    private final Map<String, Slice> slices = new LinkedHashMap<>();
    private List<String> nics = List.of();

    /** The one name for a field that the tools spell in several ways. */
    static String canonical(String field) {
        return SYNONYMS.getOrDefault(field, field);
    }

    /** The first value that is known stays. */
    public Draft put(String field, String cell) {
        String name = canonical(field);
        // From driver 610 on, a version's old field may hold prose that points to the new one.
        if (Cells.known(cell)
                && (!name.equals("driver_version") || VERSION.matcher(cell).matches())) {
            cells.putIfAbsent(name, cell);
        }
        return this;
    }

    void putProperty(String field, String cell) {
        properties.put(field, cell);
        put(field, cell);
    }

    public void addSlice(int number, String profile, String uuid) {
        slices.putIfAbsent(uuid, new Slice(number, profile, uuid));
    }

    public void nearestNics(List<String> names) {
        nics = names;
    }

    void absorb(Draft other) {
        other.cells.forEach(cells::putIfAbsent);
        other.properties.forEach(properties::putIfAbsent);
    }

    Optional<String> cell(String field) {
        return Optional.ofNullable(cells.get(field));
    }

    Map<String, String> properties() {
        return properties;
    }

    Optional<String> address() {
        return cell("pci.bus_id").flatMap(PciAddresses::find);
    }

    Optional<Integer> number(String field) {
        return cell(field).flatMap(Cells::number);
    }

    /** The steadiest name that both know decides: in two cgroups, different GPUs have the same index. */
    boolean isSameCard(Draft other) {
        // Cards that share a UUID, as in output that was masked, must not melt into one.
        if (address().isPresent() && other.address().isPresent() && !address().equals(other.address())) {
            return false;
        }
        return Stream.of("uuid", "module_id", "pci.bus_id", "index")
                .filter(field -> cells.containsKey(field) && other.cells.containsKey(field))
                .findFirst()
                .map(field -> cell(field).equals(other.cell(field)))
                .orElse(false);
    }

    Accelerator card(Vendor vendor) {
        Accelerator.Builder card = family(vendor);
        number("index").ifPresent(card::index);
        number("module_id").ifPresent(card::moduleId);
        cell("uuid").ifPresent(card::uuid);
        address().ifPresent(card::pciAddress);
        cell("memory.total").flatMap(Cells::size).ifPresent(card::totalMemory);
        cell("memory.free").flatMap(Cells::size).ifPresent(card::freeMemory);
        cell("memory.used").flatMap(Cells::size).ifPresent(card::usedMemory);
        number("utilization.gpu").filter(percent -> percent <= 100).ifPresent(card::utilization);
        cell("compute_mode").ifPresent(card::computeMode);
        card.migEnabled(!slices.isEmpty()
                || cell("mig.mode.current").flatMap(Cells::enabled).orElse(false));
        properties.forEach(card::putProperty);
        return card.build();
    }

    List<Accelerator> slices(Accelerator parent) {
        return slices.values().stream()
                .map(slice -> family(parent.vendor())
                        .sliceOf(parent, slice.profile())
                        .index(slice.number())
                        .uuid(slice.uuid())
                        .build())
                .toList();
    }

    /** What holds for a card and its slices alike. Memory and load do not. */
    private Accelerator.Builder family(Vendor vendor) {
        Accelerator.Builder device = Accelerator.builder(vendor);
        cell("name").ifPresent(device::model);
        cell("compute_cap").flatMap(Cells::capability).ifPresent(device::computeCapability);
        cell("driver_version").ifPresent(device::driverVersion);
        cell("persistence_mode").flatMap(Cells::enabled).ifPresent(device::persistenceMode);
        number("numa_affinity").ifPresent(device::numaNode);
        cell("cpu_affinity").ifPresent(device::cpuAffinity);
        nics.forEach(device::addNearestNics);
        return device;
    }
}
