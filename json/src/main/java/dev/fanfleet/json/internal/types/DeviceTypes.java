package dev.fanfleet.json.internal.types;

import static dev.fanfleet.json.internal.read.Scalars.FLAG;
import static dev.fanfleet.json.internal.read.Scalars.SIZE;
import static dev.fanfleet.json.internal.read.Scalars.TEXT;
import static dev.fanfleet.json.internal.read.Scalars.TIME;
import static dev.fanfleet.json.internal.read.Scalars.WHOLE_NUMBER;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.ComputeCapability;
import dev.fanfleet.accelerators.DeviceFault;
import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Inventory;
import dev.fanfleet.accelerators.Link;
import dev.fanfleet.accelerators.Mps;
import dev.fanfleet.accelerators.Selection;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.json.internal.read.Description;
import dev.fanfleet.json.internal.read.Scalars;
import dev.fanfleet.json.internal.read.ValueReader;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Selectors and MPS settings, and the inventories and selections that are written. */
final class DeviceTypes {
    static final ValueReader<Vendor> VENDOR = Scalars.oneOf(Vendor.values(), Vendor::name);
    private static final ValueReader<ComputeCapability> CAPABILITY =
            Scalars.word("string", "number").map(DeviceTypes::capability);
    private static final ValueReader<Link> LINK = Scalars.word("string").map(DeviceTypes::link);

    static final Description<DeviceSelector, DeviceSelector.Builder> SELECTOR = new Description<>(
                    DeviceSelector.class,
                    required -> DeviceSelector.builder(required.get("vendor", VENDOR)),
                    DeviceSelector.Builder::build)
            .initial("vendor", VENDOR, DeviceSelector::vendor)
            .field("count", WHOLE_NUMBER, DeviceSelector::count, DeviceSelector.Builder::count)
            .field("model", TEXT, DeviceSelector::model, DeviceSelector.Builder::model)
            .field("minMemory", SIZE, DeviceSelector::minMemory, DeviceSelector.Builder::minMemory)
            .field("minFreeMemory", SIZE, DeviceSelector::minFreeMemory, DeviceSelector.Builder::minFreeMemory)
            .field(
                    "minComputeCapability",
                    CAPABILITY,
                    DeviceSelector::minComputeCapability,
                    DeviceSelector.Builder::minComputeCapability)
            .field("idle", FLAG, DeviceSelector::idle, DeviceSelector.Builder::idle)
            .list("indices", WHOLE_NUMBER, DeviceSelector::indices, DeviceSelector.Builder::addIndices)
            .list("uuids", TEXT, DeviceSelector::uuids, DeviceSelector.Builder::addUuids)
            .list("modules", WHOLE_NUMBER, DeviceSelector::modules, DeviceSelector.Builder::addModules)
            .field("migProfile", TEXT, DeviceSelector::migProfile, DeviceSelector.Builder::migProfile)
            .field("bestConnected", FLAG, DeviceSelector::bestConnected, DeviceSelector.Builder::bestConnected)
            .field("minLink", LINK, DeviceSelector::minLink, DeviceSelector.Builder::minLink);

    static final Description<Mps, Mps.Builder> MPS = new Description<>(
                    Mps.class, required -> Mps.builder(), Mps.Builder::build)
            .field("threadPercentage", WHOLE_NUMBER, Mps::threadPercentage, Mps.Builder::threadPercentage)
            .field("memoryLimit", SIZE, Mps::memoryLimit, Mps.Builder::memoryLimit)
            .map("memoryLimits", SIZE, Mps::memoryLimits, builder -> builder::putMemoryLimit)
            .field("daemonPerGpu", FLAG, Mps::daemonPerGpu, Mps.Builder::daemonPerGpu)
            .field("directory", TEXT, Mps::directory, Mps.Builder::directory)
            .field("sitePipeDirectory", TEXT, Mps::sitePipeDirectory, Mps.Builder::sitePipeDirectory)
            .field("timeLimit", TIME, Mps::timeLimit, Mps.Builder::timeLimit);

    private DeviceTypes() {}

    static void addTo(Types types) {
        types.single(Vendor.class, VENDOR, Vendor::name);
        types.single(ComputeCapability.class, CAPABILITY, ComputeCapability::toString);
        types.single(Link.class, LINK, Link::toString);
        types.description(SELECTOR, DeviceSelector.nvidia().build());
        types.description(MPS, Mps.builder().build());
        types.output(Accelerator.class)
                .with("id", Accelerator::id)
                .with("vendor", Accelerator::vendor)
                .with("index", Accelerator::index)
                .with("uuid", Accelerator::uuid)
                .with("moduleId", Accelerator::moduleId)
                .with("model", Accelerator::model)
                .with("pciAddress", Accelerator::pciAddress)
                .with("totalMemory", Accelerator::totalMemory)
                .with("freeMemory", Accelerator::freeMemory)
                .with("usedMemory", Accelerator::usedMemory)
                .with("utilization", Accelerator::utilization)
                .with("computeCapability", Accelerator::computeCapability)
                .with("driverVersion", Accelerator::driverVersion)
                .with("computeMode", Accelerator::computeMode)
                .with("persistenceMode", Accelerator::persistenceMode)
                .with("migEnabled", Accelerator::migEnabled)
                .with("migProfile", Accelerator::migProfile)
                .with("parent", device -> device.parent().map(Accelerator::id))
                .with("numaNode", Accelerator::numaNode)
                .with("cpuAffinity", Accelerator::cpuAffinity)
                .with("nearestNics", Accelerator::nearestNics)
                .with("properties", Accelerator::properties);
        types.output(DeviceFault.class)
                .with("vendor", DeviceFault::vendor)
                .with("pciAddress", DeviceFault::pciAddress)
                .with("message", DeviceFault::message);
        types.output(Inventory.class)
                .with("devices", Inventory::devices)
                .with("cards", Inventory::cards)
                .with("faults", Inventory::faults)
                .with("links", DeviceTypes::links);
        types.output(Selection.class)
                .with("vendor", Selection::vendor)
                .with("devices", Selection::devices)
                .with("environment", Selection::environment)
                .with("warnings", Selection::warnings);
    }

    /** For each card, its link to each of the others. */
    private static Map<String, Map<String, Link>> links(Inventory inventory) {
        Map<String, Map<String, Link>> links = new LinkedHashMap<>();
        for (Accelerator from : inventory.cards()) {
            for (Accelerator to : inventory.cards()) {
                inventory
                        .link(from, to)
                        .ifPresent(link -> links.computeIfAbsent(from.id(), id -> new LinkedHashMap<>())
                                .put(to.id(), link));
            }
        }
        return links;
    }

    private static ComputeCapability capability(String word) {
        Matcher parts = Pattern.compile("(\\d{1,3})\\.(\\d{1,3})").matcher(word);
        if (!parts.matches()) {
            throw Scalars.refusal("a major and a minor version, such as 8.0", word);
        }
        return ComputeCapability.of(Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2)));
    }

    private static Link link(String word) {
        if (word.matches("(?i)NV\\d{1,3}")) {
            return Link.nvLink(Integer.parseInt(word.substring(2)));
        }
        Stream<Link> xgmi = IntStream.rangeClosed(1, 63).mapToObj(Link::xgmi);
        return Stream.concat(Stream.of(Link.SYS, Link.NODE, Link.PHB, Link.PXB, Link.PIX), xgmi)
                .filter(link -> link.toString().equalsIgnoreCase(word))
                .findFirst()
                .orElseThrow(() ->
                        Scalars.refusal("SYS, NODE, PHB, PXB, PIX, XGMI, or a number of NVLinks such as NV4", word));
    }
}
