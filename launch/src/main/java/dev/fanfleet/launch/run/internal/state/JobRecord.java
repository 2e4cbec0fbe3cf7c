package dev.fanfleet.launch.run.internal.state;

/** A job of a run. The handle identifies it, since ids are reused. */
public record JobRecord(String id, String handle, String logFile) {}
