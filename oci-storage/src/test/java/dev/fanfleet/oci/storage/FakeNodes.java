package dev.fanfleet.oci.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.HostUnreachableException;
import dev.fanfleet.core.Shell;
import dev.fanfleet.testkit.SimulatedAttachment;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Answers the disk scripts as a node would, for paravirtualized disks. NodeDiskCommandsLabTest tests the real scripts. */
final class FakeNodes {
    /** The ids of the attachments that are mounted. */
    final Set<String> mounted = new HashSet<>();

    final List<String> detachedWhileMounted = new ArrayList<>();

    /** The nodes on which a job has the dataset open. */
    final Set<String> busy = new HashSet<>();

    /** The nodes that no shell reaches. */
    final Set<String> unreachable = new HashSet<>();

    /** Runs before and after each script. */
    Runnable delay = () -> {};

    private final VirtualCloud cloud;
    private final Map<String, Long> detachMarks = new HashMap<>();

    /** For each attachment, all that were last mounted together with it. */
    private final Map<String, List<String>> stripes = new HashMap<>();

    /** Where each attachment was last mounted. */
    private final Map<String, String> paths = new HashMap<>();

    FakeNodes(VirtualCloud cloud) {
        this.cloud = cloud;
        cloud.sim.onDetached(attachment -> {
            if (mounted.remove(attachment.id())) {
                detachedWhileMounted.add(attachment.id());
            }
        });
    }

    Shell shell(Node node) {
        return command -> {
            if (unreachable.contains(node.id())) {
                throw new HostUnreachableException(node.privateIp(), "timed out");
            }
            delay.run();
            CommandResult result = answer(node.id(), command.arguments().get(2), settings(command));
            delay.run();
            return result;
        };
    }

    /** The attachments that are mounted at this path of a node. */
    List<SimulatedAttachment> mountedAt(String node, String path) {
        return mounted.stream()
                .filter(disk -> path.equals(paths.get(disk)))
                .map(cloud.sim::attachment)
                .filter(held -> held.instanceId().equals(node))
                .toList();
    }

    void reboot(String node) {
        mounted.removeIf(disk -> cloud.sim.attachment(disk).instanceId().equals(node));
    }

    private CommandResult answer(String node, String script, Map<String, String> settings) {
        List<String> links = ofEachPart(settings, "LINK");
        List<SimulatedAttachment> attached = cloud.sim.attachments().stream()
                .filter(held -> held.instanceId().equals(node) && !held.state().equals("ATTACHING"))
                .toList();
        List<String> disks = attached.stream()
                .filter(held -> links.contains(held.device().orElseThrow()))
                .map(SimulatedAttachment::id)
                .toList();
        List<String> markFiles = ofEachPart(settings, "DETACH_MARK");
        long uptime = Duration.ofNanos(cloud.nanoTime()).toMillis();
        if (script.equals("fanfleet-mount")) {
            Long mark = markFiles.stream()
                    .map(detachMarks::get)
                    .filter(Objects::nonNull)
                    .max(Long::compare)
                    .orElse(null);
            if (mark != null && !mark.toString().equals(settings.get("ABANDONED_MARK"))) {
                return CommandResult.of(76, mark + " " + (uptime - mark) / 1000 + "\n", "");
            }
            if (disks.size() < links.size()) {
                return CommandResult.of(1, "", links + " did not appear");
            }
            markFiles.forEach(detachMarks::remove);
            String path = settings.get("MOUNT_POINT");
            if (attached.stream()
                    .map(SimulatedAttachment::id)
                    .anyMatch(
                            disk -> mounted.contains(disk) && path.equals(paths.get(disk)) && !disks.contains(disk))) {
                return CommandResult.of(
                        Integer.parseInt(settings.get("HELD_STATUS")), "", path + " already holds a disk");
            }
            mounted.addAll(disks);
            disks.forEach(disk -> paths.put(disk, path));
            disks.forEach(disk -> stripes.put(disk, disks));
        } else if (script.equals("fanfleet-mount-path")) {
            return CommandResult.of(
                    0,
                    disks.stream()
                            .filter(mounted::contains)
                            .map(paths::get)
                            .findAny()
                            .orElse(""),
                    "");
        } else if (busy.contains(node) && disks.stream().anyMatch(mounted::contains)) {
            return CommandResult.of(75, "", "python has files open");
        } else if (script.equals("fanfleet-unmount")) {
            disks.forEach(disk -> stripes.getOrDefault(disk, disks).forEach(mounted::remove));
            markFiles.forEach(file -> detachMarks.put(file, uptime));
        }
        return CommandResult.of(0, "", "");
    }

    private static List<String> ofEachPart(Map<String, String> settings, String name) {
        return settings.keySet().stream()
                .filter(key -> key.matches(name + "(_\\d+)?"))
                .map(settings::get)
                .toList();
    }

    /** The assignments at the top of the script. */
    private static Map<String, String> settings(Command command) {
        Map<String, String> settings = new HashMap<>();
        try (InputStream script = command.input().get()) {
            new String(script.readAllBytes(), UTF_8)
                    .lines()
                    .skip(2)
                    .takeWhile(line -> line.matches("[A-Z_0-9]+=.*"))
                    .map(line -> line.replace("'", "").split("=", 2))
                    .forEach(setting -> settings.put(setting[0], setting[1]));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return settings;
    }
}
