package dev.fanfleet.oci.storage.internal.cloud;

import com.oracle.bmc.http.client.ProxyConfiguration;
import dev.fanfleet.core.InvalidValueException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;

/** Reads a proxy's address, as {@code HTTPS_PROXY} would hold it. */
public final class ProxyAddress {
    private ProxyAddress() {}

    public static ProxyConfiguration parse(URI address) {
        if (!"http".equalsIgnoreCase(address.getScheme())
                || address.getHost() == null
                || address.getPort() < 1
                || address.getPort() > 65_535) {
            // Not shown: it may hold a password.
            throw new InvalidValueException(
                    "proxy must be of the form http://host:port or http://user:password@host:port");
        }
        Proxy proxy =
                new Proxy(Proxy.Type.HTTP, InetSocketAddress.createUnresolved(address.getHost(), address.getPort()));
        if (address.getUserInfo() == null) {
            return new ProxyConfiguration(proxy);
        }
        String[] login = address.getUserInfo().split(":", 2);
        return new ProxyConfiguration(proxy, login[0], (login.length == 2 ? login[1] : "").toCharArray());
    }
}
