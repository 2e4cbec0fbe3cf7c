package dev.fanfleet.accelerators.internal.device;

import dev.fanfleet.accelerators.Accelerator;
import java.util.List;

/** The devices that the inherited masks leave, in the masks' order, and why the others are out. */
public record VisibleDevices(List<Accelerator> devices, String whyNot) {}
