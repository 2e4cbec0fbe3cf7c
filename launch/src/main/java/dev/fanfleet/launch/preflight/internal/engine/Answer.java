package dev.fanfleet.launch.preflight.internal.engine;

/** A probe's output, or else the reason why there is none. */
record Answer(boolean succeeded, String text) {
    static Answer failure(String reason) {
        return new Answer(false, reason);
    }
}
