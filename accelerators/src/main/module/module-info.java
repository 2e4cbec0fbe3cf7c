open module dev.fanfleet.accelerators {
    requires transitive dev.fanfleet.core;

    exports dev.fanfleet.accelerators;
    exports dev.fanfleet.accelerators.internal.profile to dev.fanfleet.launch;
}
