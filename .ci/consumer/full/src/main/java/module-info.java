module example.full {
    requires example.light;
    requires dev.fanfleet.json;
    requires dev.fanfleet.oci.storage;
    requires dev.fanfleet.testkit;
}
