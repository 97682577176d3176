package dev.paddock.cli;

import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;

/** The proxy variables that curl and Python obey, and Java does not. */
final class Proxies {
    private Proxies() {}

    static Proxy choose(URI address, Map<String, String> environment) {
        String variable = Addresses.isSecure(address) ? "HTTPS_PROXY" : "HTTP_PROXY";
        String proxy = read(variable, environment);
        String host = address.getHost().toLowerCase(Locale.ROOT);
        boolean exempt = Arrays.stream(
                        read("NO_PROXY", environment).toLowerCase(Locale.ROOT).split("[,\\s]+", -1))
                .anyMatch(rule -> rule.equals("*") || ("." + host).endsWith("." + rule.replaceFirst("^\\*?\\.", "")));
        if (proxy.isEmpty() || exempt) {
            return Proxy.NO_PROXY;
        }
        URI through = URI.create(Addresses.base(proxy, variable));
        return new Proxy(
                Proxy.Type.HTTP, InetSocketAddress.createUnresolved(through.getHost(), Addresses.port(through)));
    }

    private static String read(String variable, Map<String, String> environment) {
        return environment.getOrDefault(variable.toLowerCase(Locale.ROOT), environment.getOrDefault(variable, ""));
    }
}
