package dev.fanfleet.oci.storage.internal.signin;

import com.oracle.bmc.auth.internal.JwtClaimsSet;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** A session's token, with the times that it states. */
record SessionToken(String text, Instant issued, Instant expires) {
    /** Empty if the text is no such token. */
    static Optional<SessionToken> parse(String text) {
        try {
            JwtClaimsSet claims = new JwtClaimsSet(text);
            return claims.getIssueTime() == null || claims.getExpirationTime() == null
                    ? Optional.empty()
                    : Optional.of(new SessionToken(
                            text,
                            claims.getIssueTime().toInstant(),
                            claims.getExpirationTime().toInstant()));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    /** Whether it is in the second half of its life. Once it has expired, it cannot be renewed. */
    boolean dueForRenewal(Instant now) {
        return now.isAfter(issued.plus(Duration.between(issued, expires).dividedBy(2))) && now.isBefore(expires);
    }

    /** Without the token, which is a secret. */
    @Override
    public String toString() {
        return "a session token that expires at " + expires;
    }
}
