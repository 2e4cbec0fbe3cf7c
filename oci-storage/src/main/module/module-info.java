open module dev.fanfleet.oci.storage {
    requires transitive dev.fanfleet.core;
    // The SDK's jars are automatic modules, so this one brings the others.
    requires transitive oci.java.sdk.common;

    // An automatic module cannot ask for the named modules that it needs.
    requires com.fasterxml.jackson.databind;
    requires com.fasterxml.jackson.datatype.jsr310;
    requires jakarta.annotation;
    requires jakarta.inject;
    requires jakarta.ws.rs;
    requires jakarta.xml.bind;
    requires java.naming;

    exports dev.fanfleet.oci.storage;
}
