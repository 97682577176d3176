package dev.paddock.api;

import java.time.Duration;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;

/**
 * How slow an HTTP client may be.
 *
 * @param idle between requests
 * @param patience how long it may be silent within a request or reply, and how far it may fall behind {@code bytesPerSecond}
 */
public record ClientPace(Duration idle, Duration patience, long bytesPerSecond)
        implements WebServerFactoryCustomizer<TomcatServletWebServerFactory> {
    @Override
    public void customize(TomcatServletWebServerFactory factory) {
        factory.setProtocol(PacedProtocol.class.getName());
        factory.addConnectorCustomizers(connector -> ((PacedProtocol) connector.getProtocolHandler()).demand(this));
    }
}
