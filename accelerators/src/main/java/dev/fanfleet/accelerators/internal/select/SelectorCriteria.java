package dev.fanfleet.accelerators.internal.select;

import dev.fanfleet.accelerators.Accelerator;
import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.internal.device.DeviceNames;
import dev.fanfleet.accelerators.internal.profile.VendorProfile;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.value.Require;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Validates and describes a selector's criteria, and says which of them a device fails. */
public final class SelectorCriteria {
    private static final int IDLE_PERCENT = 5;

    private SelectorCriteria() {}

    public static void validate(DeviceSelector selector) {
        selector.count().ifPresent(count -> Require.positive("count", count));
        selector.model().ifPresent(model -> {
            Require.line("model", model);
            Require.that(!words(model).isBlank(), "model", model, "must hold a letter or digit");
        });
        selector.migProfile().ifPresent(profile -> {
            Require.name("migProfile", profile);
            Require.that(
                    selector.indices().isEmpty(),
                    "indices",
                    selector.indices(),
                    "name whole GPUs and must be empty with a migProfile");
        });
        selector.indices().forEach(index -> Require.between("indices", index, 0, Integer.MAX_VALUE));
        selector.modules().forEach(module -> Require.between("modules", module, 0, Integer.MAX_VALUE));
        selector.uuids().forEach(uuid -> DeviceNames.requireUuid("uuids", uuid));
        List<String> names = names(selector);
        long ways = Stream.of(selector.indices(), selector.uuids(), selector.modules())
                .filter(list -> !list.isEmpty())
                .count();
        Require.that(ways <= 1, "the list of devices", names, "must use only one of indices, uuids and modules");
        Require.that(Set.copyOf(names).size() == names.size(), "the list of devices", names, "must name each once");
        int count = wanted(selector);
        String named = MessageText.count(names.size(), "named device");
        Require.that(names.isEmpty() || count <= names.size(), "count", count, "must not exceed the " + named);
        VendorProfile.of(selector.vendor()).rules().validate(selector);
    }

    public static String describe(DeviceSelector selector) {
        List<String> criteria = new ArrayList<>(names(selector));
        selector.model().ifPresent(model -> criteria.add("model " + model));
        selector.migProfile()
                .ifPresent(profile ->
                        criteria.add(VendorProfile.of(selector.vendor()).nouns().split() + " " + profile));
        selector.minMemory().ifPresent(size -> criteria.add("at least " + size));
        selector.minFreeMemory().ifPresent(size -> criteria.add("at least " + size + " free"));
        selector.minComputeCapability().ifPresent(least -> criteria.add("compute capability " + least + " or more"));
        selector.minLink().ifPresent(link -> criteria.add("linked by " + link + " or better"));
        if (selector.idle()) {
            criteria.add("idle");
        }
        if (selector.bestConnected()) {
            criteria.add("best connected");
        }
        int count = wanted(selector);
        String devices = count == 0
                ? "all " + selector.vendor() + " devices"
                : MessageText.count(count, selector.vendor() + " device");
        return criteria.isEmpty() ? devices : devices + " (" + String.join(", ", criteria) + ")";
    }

    /** The number of devices to take; 0 means all that fit. */
    static int wanted(DeviceSelector selector) {
        return selector.count().orElse(names(selector).size());
    }

    /** The devices that the selector names, in the same form as {@link #names(Accelerator)}. */
    static List<String> names(DeviceSelector selector) {
        return Stream.of(
                        selector.indices().stream().map(index -> "index " + index),
                        selector.modules().stream().map(module -> "module " + module),
                        selector.uuids().stream().map(uuid -> "UUID " + uuid.toLowerCase(Locale.ROOT)))
                .flatMap(Function.identity())
                .toList();
    }

    static List<String> names(Accelerator device) {
        return Stream.of(
                        DeviceNames.text(device.index())
                                .filter(index -> device.parent().isEmpty())
                                .map(index -> "index " + index),
                        DeviceNames.text(device.moduleId()).map(module -> "module " + module),
                        device.uuid().map(uuid -> "UUID " + uuid.toLowerCase(Locale.ROOT)))
                .flatMap(Optional::stream)
                .toList();
    }

    /** The criteria that the device will never meet. */
    static List<String> permanentMisses(DeviceSelector selector, Accelerator device) {
        List<String> misses = new ArrayList<>();
        if (!names(selector).isEmpty() && Collections.disjoint(names(selector), names(device))) {
            misses.add("not among those named");
        }
        selector.model()
                .filter(model -> !words(device.model().orElse("")).contains(words(model)))
                .ifPresent(model -> misses.add(
                        device.model().isEmpty() ? "model is unknown" : "not model " + MessageText.quoted(model)));
        selector.migProfile()
                .filter(profile ->
                        device.migProfile().filter(profile::equalsIgnoreCase).isEmpty())
                .ifPresent(profile -> misses.add("not a " + profile + " slice"));
        atLeast("memory", device.totalMemory(), selector.minMemory()).ifPresent(misses::add);
        atLeast("compute capability", device.computeCapability(), selector.minComputeCapability())
                .ifPresent(misses::add);
        // Waiting does not make an unknown value known, and free memory never exceeds total memory.
        if (selector.idle() && device.usedMemory().isEmpty()) {
            misses.add("memory in use is unknown, so it may not be idle");
        }
        if (device.freeMemory().isEmpty()) {
            atLeast("free memory", device.freeMemory(), selector.minFreeMemory())
                    .ifPresent(misses::add);
        } else if (device.totalMemory().isPresent()) {
            atLeast("memory", device.totalMemory(), selector.minFreeMemory()).ifPresent(misses::add);
        }
        return misses;
    }

    /** The criteria that the device fails only because of its current load. */
    static List<String> transientMisses(DeviceSelector selector, Accelerator device) {
        List<String> misses = new ArrayList<>();
        if (device.freeMemory().isPresent()) {
            atLeast("free memory", device.freeMemory(), selector.minFreeMemory())
                    .ifPresent(misses::add);
        }
        if (selector.idle()) {
            device.usedMemory()
                    .filter(used ->
                            used.compareTo(VendorProfile.of(device.vendor()).idleMemory()) > 0)
                    .ifPresent(used -> misses.add("not idle, " + used + " in use"));
            device.utilization().stream()
                    .filter(percent -> percent > IDLE_PERCENT)
                    .forEach(percent -> misses.add("not idle, " + percent + "% busy"));
        }
        return misses;
    }

    private static <T extends Comparable<T>> Optional<String> atLeast(
            String what, Optional<T> value, Optional<T> minimum) {
        return minimum.filter(least ->
                        value.filter(known -> known.compareTo(least) >= 0).isEmpty())
                .map(least -> what + " is "
                        + value.map(known -> known + ", below " + least).orElse("unknown"));
    }

    /** The words in lower case, each between blanks. */
    private static String words(String text) {
        return (" " + text.toLowerCase(Locale.ROOT) + " ").replaceAll("[^\\p{L}\\p{N}]+", " ");
    }
}
