package dev.fanfleet.testkit.internal.slurm;

/** Makes a Slurm command fail with this message. */
final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Refusal(String message) {
        super(message);
    }

    static Refusal unsupported(String what) {
        return new Refusal("the fake Slurm does not have " + what);
    }
}
