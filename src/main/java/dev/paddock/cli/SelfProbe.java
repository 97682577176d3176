package dev.paddock.cli;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import javax.net.SocketFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Takes Tomcat and the filters through their first requests, with the liveness probe, which needs no key. */
final class SelfProbe {
    private static final int PATIENCE_MILLIS = 2000;
    private static final int PROBES = 20;
    private static final String PROBE = "GET /v2/health/live HTTP/1.1\r\nHost: localhost\r\n";

    private SelfProbe() {}

    /** @param ownKeys under TLS, the server's key store, whose certificates alone are trusted */
    static void send(InetAddress listening, int port, @Nullable KeyStore ownKeys)
            throws IOException, GeneralSecurityException {
        InetAddress own = listening.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : listening;
        try (Socket socket = sockets(ownKeys).createSocket()) {
            socket.connect(new InetSocketAddress(own, port), PATIENCE_MILLIS);
            socket.setSoTimeout(PATIENCE_MILLIS);
            String probes =
                    (PROBE + "Content-Length: 2\r\n\r\n{}").repeat(PROBES) + PROBE + "Connection: close\r\n\r\n";
            socket.getOutputStream().write(probes.getBytes(StandardCharsets.US_ASCII));
            socket.getInputStream().transferTo(OutputStream.nullOutputStream());
        }
    }

    private static SocketFactory sockets(@Nullable KeyStore ownKeys) throws GeneralSecurityException {
        if (ownKeys == null) {
            return SocketFactory.getDefault();
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(ownKeys);
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(null, trust.getTrustManagers(), null);
        return tls.getSocketFactory();
    }
}
