package dev.fanfleet.testkit;

/** A change of state that takes time in the real service. Each has a latency, and each can be made to go wrong. */
public enum Transition {
    /** A new or resized volume goes from PROVISIONING to AVAILABLE. If it fails, to FAULTY. */
    CREATE_VOLUME,
    /** A clone goes from PROVISIONING to AVAILABLE. If it fails, to FAULTY. */
    CLONE,
    /** A clone or a restored volume becomes hydrated; counted from its creation. If it fails, it goes to FAULTY. */
    HYDRATE,
    /** A volume goes from TERMINATING to TERMINATED. If it fails, to FAULTY. */
    DELETE_VOLUME,
    /** An attachment goes from ATTACHING to ATTACHED. If it fails, to DETACHED. */
    ATTACH,
    /** The Oracle Cloud Agent goes from LOGGING_IN to LOGIN_SUCCEEDED. If it fails, to LOGIN_FAILED. */
    AGENT_LOGIN,
    /** An attachment goes from DETACHING to DETACHED. If it fails, back to ATTACHED. */
    DETACH,
    /** An instance goes from PROVISIONING to RUNNING. If it fails, to TERMINATED. */
    LAUNCH,
    /** An instance goes from TERMINATING to TERMINATED. If it fails, to STOPPED. */
    TERMINATE,
    /** After a detach, the Oracle Cloud Agent goes from LOGGING_OUT to LOGOUT_SUCCEEDED. If it fails, to LOGOUT_FAILED. */
    AGENT_LOGOUT,
    /** A backup goes from REQUEST_RECEIVED to AVAILABLE. If it fails, to FAULTY. */
    BACKUP,
    /** In the region that receives it, a backup's copy goes from CREATING to AVAILABLE. If it fails, to FAULTY. */
    COPY_BACKUP,
    /** A volume made from a backup goes from RESTORING to AVAILABLE. If it fails, to FAULTY. */
    RESTORE,
    /** A backup goes from TERMINATING to TERMINATED. If it fails, to FAULTY. */
    DELETE_BACKUP
}
