package dev.fanfleet.testkit;

/**
 * An alternative behaviour, where Oracle's documentation does not say what the service does. All are off by default.
 * Code that will run against the real service should work with any combination.
 */
public enum Quirk {
    /** Attaching a volume answers 409 until its clones are hydrated. */
    NO_ATTACH_WHILE_BEING_CLONED,
    /** Detaching a volume answers 409 until its clones are hydrated. */
    NO_DETACH_WHILE_BEING_CLONED,
    /** Attaching a volume answers 409 while another of its attachments is ATTACHING. */
    ONE_ATTACH_PER_VOLUME_AT_A_TIME,
    /** Attaching and detaching answer 409 while the instance has an attachment that is ATTACHING or DETACHING. */
    ONE_OPERATION_PER_INSTANCE_AT_A_TIME,
    /** Detaching from a stopped instance answers 409. */
    NO_DETACH_FROM_STOPPED_INSTANCE,
    /** A read-only attachment is shareable whatever the request says. */
    READ_ONLY_IMPLIES_SHAREABLE,
    /** A clone takes its source's tags, performance level and key where the request leaves them out. */
    CLONES_INHERIT_SETTINGS,
    /** A clone stops counting against its source's limit once it is AVAILABLE, and not only once it is hydrated. */
    CLONE_SLOT_FREE_ONCE_AVAILABLE,
    /** Cloning a clone answers 409 until it is hydrated. */
    NO_CLONE_OF_HYDRATING_CLONE,
    /** Clones made from now on leave {@code isHydrated} out until it is true. */
    HYDRATED_FIELD_ABSENT_UNTIL_TRUE,
    /** One attachment or clone too many answers 400 {@code LimitExceeded}, and not 409 {@code Conflict}. */
    LIMITS_ANSWER_400,
    /** A retry token sent again with another body answers 409, and not with what the first request made. */
    RETRY_TOKEN_BOUND_TO_BODY,
    /** A TERMINATED or DETACHED resource answers 404 and is in no list. */
    DEAD_RECORDS_VANISH
}
