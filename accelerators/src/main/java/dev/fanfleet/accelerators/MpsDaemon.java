package dev.fanfleet.accelerators;

import dev.fanfleet.accelerators.internal.mps.MpsClientSettings;
import dev.fanfleet.accelerators.internal.mps.MpsDaemonGroup;
import dev.fanfleet.accelerators.internal.mps.MpsRules;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.value.Require;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The running MPS daemons of a selection, and what their clients need. Use these variables and arguments in place of
 * the selection's own. Each method that takes a GPU refuses one outside the selection, and any once this is
 * closed, with {@link InvalidValueException}.
 *
 * <p>A private daemon outlives a JVM that dies without closing this. Thread-safe.
 */
public final class MpsDaemon implements AutoCloseable {
    private final Mps mps;
    private final List<Accelerator> gpus;
    private final MpsDaemonGroup daemons;
    private volatile boolean closed;

    MpsDaemon(Mps mps, List<Accelerator> gpus, MpsDaemonGroup daemons) {
        this.mps = mps;
        this.gpus = gpus;
        this.daemons = daemons;
    }

    /**
     * The GPU of each local rank. Neighbouring ranks get the same GPU, and loads differ by at most one rank.
     *
     * @throws InvalidValueException if a GPU would pass its {@linkplain Mps#clientLimit client limit}
     */
    public List<Accelerator> spread(int ranks) {
        return MpsRules.spread(gpus, ranks);
    }

    /** The variables for a client on the host, which then sees this GPU alone, as its device 0. */
    public Map<String, String> clientEnvironment(Accelerator gpu) {
        return Collections.unmodifiableMap(client(gpu).environment());
    }

    /** The arguments between {@code docker run} and the image: the GPU, the pipes, the host's IPC and the shell's user. */
    public List<String> dockerArguments(Accelerator gpu) {
        return client(gpu).dockerArguments(daemons.user());
    }

    /** The arguments between {@code apptainer exec} and the image. Do not add one that hides the host's IPC. */
    public List<String> apptainerArguments(Accelerator gpu) {
        return client(gpu).apptainerArguments();
    }

    /**
     * Checks the user of a client that you start in some other way. A daemon serves one user at a time, and another
     * user's client hangs.
     *
     * @throws InvalidValueException if it is not the shell's user
     */
    public void requireUser(long uid) {
        long own = daemons.user().uid();
        Require.that(uid == own, "uid", uid, "must be " + own + ", as an MPS daemon serves one user at a time");
    }

    /**
     * Checks that every daemon still answers. Without its daemon, CUDA gives no error and runs without MPS or its
     * limits.
     *
     * @throws MpsException if one does not
     */
    public void probe() {
        daemons.probe();
    }

    /**
     * Stops the private daemons and removes their pipes and logs; end the clients first. The site's daemons are left
     * alone. May be called twice, and on an interrupted thread; after a failure it tries again.
     *
     * @throws MpsException if a daemon did not stop; its directory is then kept
     */
    @Override
    public void close() {
        closed = true;
        daemons.close();
    }

    private MpsClientSettings client(Accelerator gpu) {
        if (closed) {
            throw new InvalidValueException(
                    "This MpsDaemon is closed, so a client would run without MPS. Start another.");
        }
        return new MpsClientSettings(mps, gpu, daemons.pipeDirectory(gpu));
    }

    @Override
    public String toString() {
        return gpus.stream()
                .map(gpu -> "MPS for " + gpu + " in " + daemons.pipeDirectory(gpu))
                .collect(Collectors.joining("\n"));
    }
}
