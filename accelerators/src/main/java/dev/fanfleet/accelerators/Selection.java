package dev.fanfleet.accelerators;

import dev.fanfleet.accelerators.internal.device.ChosenDevices;
import dev.fanfleet.accelerators.internal.device.SelectionRules;
import dev.fanfleet.accelerators.internal.profile.RankAssignment;
import dev.fanfleet.accelerators.internal.profile.VendorProfile;
import dev.fanfleet.accelerators.internal.view.DeviceView;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Renderable;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.value.Require;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Chosen devices, and the variables and container arguments that give a process exactly those. Immutable. */
public final class Selection implements Renderable {
    private final ChosenDevices choice;

    Selection(ChosenDevices choice) {
        this.choice = choice;
    }

    /** The vendor of the devices. */
    public Vendor vendor() {
        return devices().get(0).vendor();
    }

    /**
     * The devices (at least one), in the order in which {@link #environment()} lists them. A Docker container renumbers
     * its GPUs, and may change this order.
     */
    public List<Accelerator> devices() {
        return choice.devices();
    }

    /**
     * Warnings about a choice that works but is not recommended, such as Gaudi modules outside the recommended groups.
     */
    public List<String> warnings() {
        return choice.warnings();
    }

    /**
     * The variables for a process on the host. NVIDIA: {@code CUDA_VISIBLE_DEVICES}, with UUIDs. Gaudi:
     * {@code HABANA_VISIBLE_MODULES}, {@code HABANA_VISIBLE_DEVICES} and, for one card, {@code HLS_MODULE_ID}. AMD:
     * {@code ROCR_VISIBLE_DEVICES}; an inherited {@code HIP_VISIBLE_DEVICES}, {@code CUDA_VISIBLE_DEVICES} or {@code
     * GPU_DEVICE_ORDINAL} is set to let all of those through.
     *
     * @throws SelectionException if the inventory lacks the ids that the variables need
     */
    public Map<String, String> environment() {
        return Collections.unmodifiableMap(VendorProfile.of(vendor()).rules().environment(choice));
    }

    /**
     * The arguments between {@code docker run} and the image, each to be passed as it is. The double quotes in the
     * value of {@code --gpus} are meant for Docker.
     *
     * @throws SelectionException if the inventory lacks the ids that the arguments need
     */
    public List<String> dockerArguments() {
        return VendorProfile.of(vendor()).rules().dockerArguments(choice);
    }

    /**
     * The arguments between {@code apptainer exec} (or {@code singularity exec}) and the image.
     *
     * @throws SelectionException if the inventory lacks the ids that the arguments need
     */
    public List<String> apptainerArguments() {
        return SelectionRules.withVariables(VendorProfile.of(vendor()).apptainerFlags(), environment());
    }

    /**
     * The same GPUs named by index, with the PCI order pinned, for programs that cannot read UUIDs. Indices hold only
     * where the inventory was taken, not in another cgroup or container. It changes nothing for Gaudi.
     */
    public Selection byIndex() {
        return new Selection(choice.indexed());
    }

    /**
     * Splits the devices into one selection for each local rank. The selections have equal sizes and do not overlap.
     *
     * @throws InvalidValueException if there are more ranks than devices, or they do not divide evenly
     */
    public List<Selection> split(int ranks) {
        Require.positive("ranks", ranks);
        int size = devices().size();
        String among = MessageText.count(size, "device");
        Require.that(ranks <= size, "ranks", ranks, "must not exceed the " + among + " unless sharing is asked for");
        Require.that(size % ranks == 0, "ranks", ranks, "must divide the " + among + " evenly");
        return parts(ranks, size / ranks);
    }

    /**
     * As {@link #split}, but more ranks than devices share them: neighbouring ranks get the same device, and the
     * devices' loads differ by at most one rank.
     *
     * @throws InvalidValueException if a device that takes one process only, as a Gaudi card does, would be shared
     */
    public List<Selection> splitSharing(int ranks) {
        if (ranks <= devices().size()) {
            return split(ranks);
        }
        VendorProfile.of(vendor()).rules().requireShareable(devices(), ranks);
        return parts(ranks, 1);
    }

    private List<Selection> parts(int ranks, int each) {
        return RankAssignment.positions(ranks, devices().size())
                .mapToObj(first -> new Selection(choice.part(devices().subList(first, first + each))))
                .toList();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Selection selection && selection.choice.equals(choice);
    }

    @Override
    public int hashCode() {
        return choice.hashCode();
    }

    /** A table of the chosen devices, then the warnings. */
    @Override
    public String toString() {
        return DeviceView.of(choice).toText();
    }

    /** The host's topology with the chosen devices marked, and their table. */
    @Override
    public String toHtml() {
        return DeviceView.of(choice).toHtml();
    }
}
