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

/** The values of one card, collected from several outputs of its tool. */
public final class CardFields {
    private record Slice(int number, String profile, String uuid) {}

    private static final Map<String, String> SYNONYMS = Map.of(
            "gpu_name", "name",
            "gpu_uuid", "uuid",
            "gpu_bus_id", "pci.bus_id",
            "bus_id", "pci.bus_id",
            "utilization.aip", "utilization.gpu",
            "kmd_version", "driver_version");
    private static final List<String> IDENTIFIERS = List.of("uuid", "module_id", "pci.bus_id", "index");
    private static final Pattern VERSION = Pattern.compile("\\d.*");

    private final Map<String, String> cells = new HashMap<>();
    private final Map<String, String> properties = new LinkedHashMap<>();
    private final Map<String, Slice> slices = new LinkedHashMap<>();
    private List<String> nics = List.of();
    private Optional<String> address = Optional.empty();

    /** The standard name of a field that the tools spell in several ways. */
    static String canonical(String field) {
        return SYNONYMS.getOrDefault(field, field);
    }

    /** Sets a field, unless it already has a value or the cell is a placeholder. */
    public CardFields put(String field, String cell) {
        String name = canonical(field);
        // From driver 610 on, driver_version may hold a sentence that refers to the field that replaced it.
        if (CellParser.known(cell)
                && (!name.equals("driver_version") || VERSION.matcher(cell).matches())) {
            keep(name, cell);
        }
        return this;
    }

    private void keep(String name, String cell) {
        if (cells.putIfAbsent(name, cell) == null && name.equals("pci.bus_id")) {
            address = PciAddresses.find(cell);
        }
    }

    void putProperty(String field, String cell) {
        properties.put(field, cell);
        put(field, cell);
    }

    public void addSlice(int number, String profile, String uuid) {
        slices.putIfAbsent(uuid, new Slice(number, profile, uuid));
    }

    int sliceCount() {
        return slices.size();
    }

    public void nearestNics(List<String> names) {
        nics = names;
    }

    void mergeFrom(CardFields other) {
        other.cells.forEach(this::keep);
        other.properties.forEach(properties::putIfAbsent);
    }

    Optional<String> cell(String field) {
        return Optional.ofNullable(cells.get(field));
    }

    Map<String, String> properties() {
        return properties;
    }

    Optional<String> address() {
        return address;
    }

    Optional<Integer> number(String field) {
        return cell(field).flatMap(CellParser::number);
    }

    /** Compares the most stable identifier that both have. The index comes last: it differs between cgroups. */
    boolean isSameCard(CardFields other) {
        // Different addresses mean different cards, even if the UUIDs are equal, as in anonymized output.
        if (address.isPresent() && other.address.isPresent() && !address.equals(other.address)) {
            return false;
        }
        for (String field : IDENTIFIERS) {
            if (cells.containsKey(field) && other.cells.containsKey(field)) {
                return cell(field).equals(other.cell(field));
            }
        }
        return false;
    }

    Accelerator card(Vendor vendor) {
        Accelerator.Builder card = sharedWithSlices(vendor);
        number("index").ifPresent(card::index);
        number("module_id").ifPresent(card::moduleId);
        cell("uuid").ifPresent(card::uuid);
        address().ifPresent(card::pciAddress);
        cell("memory.total").flatMap(CellParser::size).ifPresent(card::totalMemory);
        cell("memory.free").flatMap(CellParser::size).ifPresent(card::freeMemory);
        cell("memory.used").flatMap(CellParser::size).ifPresent(card::usedMemory);
        number("utilization.gpu").filter(percent -> percent <= 100).ifPresent(card::utilization);
        cell("compute_mode").ifPresent(card::computeMode);
        card.migEnabled(!slices.isEmpty()
                || cell("mig.mode.current").flatMap(CellParser::enabled).orElse(false));
        properties.forEach(card::putProperty);
        return card.build();
    }

    List<Accelerator> slices(Accelerator parent) {
        return slices.values().stream()
                .map(slice -> sharedWithSlices(parent.vendor())
                        .sliceOf(parent, slice.profile())
                        .index(slice.number())
                        .uuid(slice.uuid())
                        .build())
                .toList();
    }

    /** The values that a card shares with its slices. Memory and utilization are not among them. */
    private Accelerator.Builder sharedWithSlices(Vendor vendor) {
        Accelerator.Builder device = Accelerator.builder(vendor);
        cell("name").ifPresent(device::model);
        cell("compute_cap").flatMap(CellParser::capability).ifPresent(device::computeCapability);
        cell("driver_version").ifPresent(device::driverVersion);
        cell("persistence_mode").flatMap(CellParser::enabled).ifPresent(device::persistenceMode);
        number("numa_affinity").ifPresent(device::numaNode);
        cell("cpu_affinity").ifPresent(device::cpuAffinity);
        nics.forEach(device::addNearestNics);
        return device;
    }
}
