package dev.fanfleet.oci.storage.internal.cloud;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A volume attachment as last seen. {@code iscsi} is null for a paravirtualized one. */
public record Attachment(
        String id,
        String instanceId,
        String volumeId,
        String compartmentId,
        String name,
        State state,
        boolean readOnly,
        boolean shareable,
        @Nullable String device,
        boolean multipath,
        boolean encrypted,
        @Nullable Iscsi iscsi,
        Instant created)
        implements ListedResource {
    public static final Comparator<Attachment> OLDEST_FIRST =
            Comparator.comparing(Attachment::created).thenComparing(Attachment::id);

    /** In the order in which an attachment passes through them. */
    public enum State {
        ATTACHING,
        ATTACHED,
        DETACHING,
        DETACHED
    }

    /** The target. {@code loginState} is the Oracle Cloud Agent's, such as {@code LOGIN_SUCCEEDED}, or empty. */
    public record Iscsi(
            String iqn,
            String ip,
            int port,
            @Nullable String chapUser,
            @Nullable String chapSecret,
            boolean agentLogin,
            String loginState) {
        @Override
        public String toString() {
            return iqn + " at " + ip + ":" + port;
        }
    }

    @Override
    public int stage() {
        return switch (state) {
            case ATTACHING -> 0;
            case ATTACHED -> 1;
            case DETACHING -> 2;
            case DETACHED -> ENDED;
        };
    }

    @Override
    public List<String> references() {
        return List.of(volumeId, instanceId);
    }

    /** Attached, or on its way there. */
    public boolean live() {
        return state == State.ATTACHING || state == State.ATTACHED;
    }

    /** Still takes up its volume and its device path. */
    public boolean holds() {
        return state != State.DETACHED;
    }

    /** Whether the Oracle Cloud Agent has logged in and not yet logged out, which it does a while after the detach. */
    public boolean agentLoggedIn() {
        return iscsi != null
                && (multipath || iscsi.agentLogin())
                && Set.of("LOGIN_SUCCEEDED", "LOGGING_OUT").contains(iscsi.loginState());
    }

    public boolean changing() {
        return state == State.ATTACHING || state == State.DETACHING;
    }
}
