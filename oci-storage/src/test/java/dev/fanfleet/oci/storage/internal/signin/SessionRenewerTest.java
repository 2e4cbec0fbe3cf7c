package dev.fanfleet.oci.storage.internal.signin;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SessionRenewerTest {
    @Test
    void theAuthServiceIsInTheRegionsRealm() {
        assertThat(SessionRenewer.authService("us-phoenix-1")).isEqualTo("https://auth.us-phoenix-1.oraclecloud.com");
        assertThat(SessionRenewer.authService("us-langley-1"))
                .isEqualTo("https://auth.us-langley-1.oraclegovcloud.com");
    }
}
