open module dev.fanfleet.core {
    requires transitive org.slf4j;
    requires static transitive org.jspecify;

    exports dev.fanfleet.core;
    exports dev.fanfleet.core.internal.event to
        dev.fanfleet.accelerators, dev.fanfleet.json, dev.fanfleet.launch, dev.fanfleet.oci.storage, dev.fanfleet.testkit;
    exports dev.fanfleet.core.internal.files to
        dev.fanfleet.accelerators, dev.fanfleet.json, dev.fanfleet.launch, dev.fanfleet.oci.storage, dev.fanfleet.testkit;
    exports dev.fanfleet.core.internal.future to
        dev.fanfleet.accelerators, dev.fanfleet.json, dev.fanfleet.launch, dev.fanfleet.oci.storage, dev.fanfleet.testkit;
    exports dev.fanfleet.core.internal.process to
        dev.fanfleet.accelerators, dev.fanfleet.json, dev.fanfleet.launch, dev.fanfleet.oci.storage, dev.fanfleet.testkit;
    exports dev.fanfleet.core.internal.text to
        dev.fanfleet.accelerators, dev.fanfleet.json, dev.fanfleet.launch, dev.fanfleet.oci.storage, dev.fanfleet.testkit;
    exports dev.fanfleet.core.internal.time to
        dev.fanfleet.accelerators, dev.fanfleet.json, dev.fanfleet.launch, dev.fanfleet.oci.storage, dev.fanfleet.testkit;
    exports dev.fanfleet.core.internal.value to
        dev.fanfleet.accelerators, dev.fanfleet.json, dev.fanfleet.launch, dev.fanfleet.oci.storage, dev.fanfleet.testkit;
}
