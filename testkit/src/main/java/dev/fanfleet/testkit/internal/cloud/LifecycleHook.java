package dev.fanfleet.testkit.internal.cloud;

/** The events on which a test can register a callback, for example to put a real device behind an attachment. */
public enum LifecycleHook {
    VOLUME_CREATED,
    VOLUME_DELETED,
    BACKUP_CREATED,
    BACKUP_DELETED,
    ATTACHED,
    AGENT_LOGGED_IN,
    DETACHED,
    INSTANCE_LAUNCHED,
    INSTANCE_TERMINATED
}
