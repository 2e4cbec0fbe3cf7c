package dev.fanfleet.oci.storage.internal.signin;

import com.oracle.bmc.auth.AuthCachingPolicy;
import com.oracle.bmc.auth.BasicAuthenticationDetailsProvider;
import com.oracle.bmc.auth.ProvidesClientConfigurators;
import com.oracle.bmc.http.ClientConfigurator;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks one of the SDK's providers for its token and key at each request, after running {@code update}.
 *
 * <p>It hides that the provider is refreshable. The SDK would then also repeat a request that got no answer, without the
 * checks that we make before each try.
 */
@AuthCachingPolicy(cacheKeyId = false, cachePrivateKey = false)
final class TokenProvider implements BasicAuthenticationDetailsProvider, ProvidesClientConfigurators {
    private final BasicAuthenticationDetailsProvider provider;
    private final Runnable update;
    private final List<ClientConfigurator> configurators;

    TokenProvider(
            BasicAuthenticationDetailsProvider provider, Runnable update, List<ClientConfigurator> configurators) {
        this.provider = provider;
        this.update = update;
        this.configurators = configurators;
    }

    @Override
    public synchronized String getKeyId() {
        update.run();
        return provider.getKeyId();
    }

    @Override
    public InputStream getPrivateKey() {
        return provider.getPrivateKey();
    }

    @Override
    public char @Nullable [] getPassphraseCharacters() {
        return provider.getPassphraseCharacters();
    }

    @Override
    @SuppressWarnings("deprecation") // the interface demands it, and no signer calls it
    public @Nullable String getPassPhrase() {
        return provider.getPassPhrase();
    }

    @Override
    public List<ClientConfigurator> getClientConfigurators() {
        return configurators;
    }
}
