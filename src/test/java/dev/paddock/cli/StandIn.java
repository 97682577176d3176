package dev.paddock.cli;

import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** A web server on loopback that plays a hub, a file host or a proxy, and notes what it is asked. */
final class StandIn implements AutoCloseable {
    final List<Asked> asked = new CopyOnWriteArrayList<>();
    final Map<String, HttpHandler> routes = new ConcurrentHashMap<>();
    private final HttpServer server;

    record Asked(String path, @Nullable String authorization) {}

    StandIn() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
        server.createContext("/", exchange -> {
            String path = exchange.getRequestURI().getPath();
            asked.add(new Asked(path, exchange.getRequestHeaders().getFirst("Authorization")));
            try (exchange) {
                routes.getOrDefault(path, reply(404, "<html>Not here</html>")).handle(exchange);
            }
        });
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    static HttpHandler reply(int status, String body) {
        return reply(status, body.getBytes(StandardCharsets.UTF_8));
    }

    static HttpHandler reply(int status, byte[] body) {
        return exchange -> {
            exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
            exchange.getResponseBody().write(body);
        };
    }

    static HttpHandler redirect(String location) {
        return exchange -> {
            exchange.getResponseHeaders().set("Location", location);
            exchange.sendResponseHeaders(307, -1);
        };
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
