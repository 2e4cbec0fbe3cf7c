package dev.fanfleet.launch.preflight.internal.engine;

/** A probe's output, or else the reason why there is none. */
record ProbeResult(boolean succeeded, String text) {
    static ProbeResult failure(String reason) {
        return new ProbeResult(false, reason);
    }
}
