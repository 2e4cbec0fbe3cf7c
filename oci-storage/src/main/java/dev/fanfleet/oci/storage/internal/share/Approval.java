package dev.fanfleet.oci.storage.internal.share;

import dev.fanfleet.oci.storage.internal.plan.ShareLayout;

/** What a person approved, against which one call to apply checks its work. Both checks may stop it by throwing. */
public interface Approval {
    /** Whether the plan showed that this attachment or clone is removed. */
    boolean showsRemovalOf(String id);

    /** Called once, before any change, with what a plan would show now. */
    void checkAtStart(SharePreview current);

    /** Called before each round of changes. */
    void checkRound(ShareLayout layout);
}
