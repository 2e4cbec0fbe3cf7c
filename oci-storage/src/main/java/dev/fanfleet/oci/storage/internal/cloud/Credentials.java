package dev.fanfleet.oci.storage.internal.cloud;

import com.oracle.bmc.auth.AbstractAuthenticationDetailsProvider;
import java.util.Optional;

/** What signs requests. The defaults suit a provider that the user built and owns. */
public interface Credentials extends AutoCloseable {
    String KEY_REMEDY = "Check the key, its fingerprint, and that this machine's clock is right within 5 minutes.";

    AbstractAuthenticationDetailsProvider provider();

    /** The region to use, unless it is the provider's own. */
    default Optional<String> region() {
        return Optional.empty();
    }

    /** Called after a 401. Returns whether the next request may be signed with a newer token. */
    default boolean discardToken() {
        return false;
    }

    /** What to do about a 401. */
    default String remedy() {
        return KEY_REMEDY;
    }

    /** These credentials, for clients that do not own them and so must not close them. */
    default Credentials borrowed() {
        Credentials owned = this;
        return new Credentials() {
            @Override
            public AbstractAuthenticationDetailsProvider provider() {
                return owned.provider();
            }

            @Override
            public boolean discardToken() {
                return owned.discardToken();
            }

            @Override
            public String remedy() {
                return owned.remedy();
            }
        };
    }

    @Override
    default void close() {}
}
