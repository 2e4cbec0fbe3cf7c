open module dev.fanfleet.json {
    requires transitive com.fasterxml.jackson.databind;
    requires transitive dev.fanfleet.launch;
    requires static com.fasterxml.jackson.dataformat.yaml;
    requires static dev.fanfleet.oci.storage;

    exports dev.fanfleet.json;

    provides com.fasterxml.jackson.databind.Module with dev.fanfleet.json.FanfleetModule;
}
