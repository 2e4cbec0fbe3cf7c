package dev.fanfleet.launch;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.value.Require;
import org.jspecify.annotations.Nullable;

/** How the tasks of an MPI program find each other: one of Slurm's MPI plugins. Immutable. */
public final class Mpi {
    /** PMIx, which Open MPI needs. */
    public static final Mpi PMIX = new Mpi("pmix");

    /** PMI-2, for MPICH and its relatives. */
    public static final Mpi PMI2 = new Mpi("pmi2");

    /** No plugin, whatever the site's default is. */
    public static final Mpi NONE = new Mpi("none");

    private final String plugin;

    private Mpi(String plugin) {
        this.plugin = plugin;
    }

    /**
     * Any plugin that {@code srun --mpi=list} shows, such as {@code pmix_v4} or {@code cray_shasta}.
     *
     * @throws InvalidValueException if that cannot be a plugin's name
     */
    public static Mpi of(String plugin) {
        Require.that(
                plugin.matches("[a-z0-9_]+") && !plugin.equals("list"), "mpi", plugin, "must name a plugin of Slurm");
        return new Mpi(plugin);
    }

    /** The name that {@code srun --mpi} takes. */
    public String plugin() {
        return plugin;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Mpi mpi && mpi.plugin.equals(plugin);
    }

    @Override
    public int hashCode() {
        return plugin.hashCode();
    }

    /** The plugin's name. */
    @Override
    public String toString() {
        return plugin;
    }
}
