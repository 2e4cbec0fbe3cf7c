package dev.fanfleet.oci.storage.internal.cloud;

/** A volume backup as last seen. {@code state} is the service's word, in capitals. */
public record Backup(String id, String compartmentId, String name, String state) {
    public boolean available() {
        return state.equals("AVAILABLE");
    }

    /** Neither deleted nor being deleted. */
    public boolean live() {
        return !state.equals("TERMINATING") && !terminated();
    }

    public boolean terminated() {
        return state.equals("TERMINATED");
    }

    public boolean inProgress() {
        return live() && !available() && !state.equals("FAULTY");
    }
}
