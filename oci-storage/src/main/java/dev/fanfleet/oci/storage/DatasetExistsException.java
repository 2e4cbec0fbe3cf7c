package dev.fanfleet.oci.storage;

import dev.fanfleet.core.FanfleetException;

/** The name to be loaded is that of a sealed dataset. Nothing was changed. */
public final class DatasetExistsException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    private final String datasetId;

    DatasetExistsException(String name, String datasetId) {
        super("The dataset " + name + " is already sealed, as " + datasetId + ", and nothing was changed. Use it"
                + " through findDataset, revise it under a new name, or delete it first.");
        this.datasetId = datasetId;
    }

    /** The OCID of the sealed dataset's volume. */
    public String datasetId() {
        return datasetId;
    }
}
