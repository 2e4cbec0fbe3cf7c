package dev.fanfleet.oci.storage.internal.plan;

import java.util.ArrayList;
import java.util.List;

/** Gives each new clone a parent, so that the last one starts in the earliest round that the service allows. */
public final class CloneTree {
    private CloneTree() {}

    record Branch(int parent, int round) {}

    /** How many clones of one volume can be copied at a time. */
    public static int width(boolean attached) {
        return attached ? 1 : 10;
    }

    /** A new clone stays detached until its own clones are under way, so it can always be cloned ten times at once. */
    static List<Branch> grow(List<VolumeUsage> existing, int clones, long cloneSizeGb) {
        List<Branch> branches = new ArrayList<>();
        for (int round = 1; branches.size() < clones; round++) {
            int parents = existing.size() + branches.size();
            for (int parent = 0; parent < parents; parent++) {
                int width = parent < existing.size() ? width(existing.get(parent), round, cloneSizeGb) : width(false);
                for (int child = 0; child < width && branches.size() < clones; child++) {
                    branches.add(new Branch(parent, round));
                }
            }
        }
        return branches;
    }

    private static int width(VolumeUsage volume, int round, long cloneSizeGb) {
        if (volume.limits().sizeGb() > cloneSizeGb) {
            return 0; // a clone cannot be smaller than its source
        }
        int width = width(volume.load() > 0);
        return switch (volume.cloning()) {
            case NOW -> round == 1 ? width - volume.copies() : width;
            case ONCE_HYDRATED -> round == 1 ? 0 : width;
            case NEVER -> 0;
        };
    }
}
