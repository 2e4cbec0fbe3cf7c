open module dev.fanfleet.launch {
    requires transitive dev.fanfleet.accelerators;

    exports dev.fanfleet.launch;
    exports dev.fanfleet.launch.preflight;
    exports dev.fanfleet.launch.run;
    exports dev.fanfleet.launch.testing;
    exports dev.fanfleet.launch.watch;
}
