package dev.paddock.repository;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** As much of S3 as Paddock uses, on loopback, with one bucket. */
public final class FakeS3 implements AutoCloseable {
    static final String SECRET = "secret-of-the-store";
    private static final String ROOT = "/models/team/files/";

    /** By hash. */
    public final Map<String, byte[]> objects = new ConcurrentHashMap<>();

    /** If not 0, the status of every reply. */
    public volatile int refusal;

    /** The hashes whose requests fail although the store is up. */
    public final Set<String> unreadable = ConcurrentHashMap.newKeySet();

    public final AtomicInteger lists = new AtomicInteger();
    final AtomicInteger parts = new AtomicInteger();
    volatile boolean cutsDownloads;
    volatile Runnable duringDelete = () -> {};
    private final ByteArrayOutputStream assembled = new ByteArrayOutputStream();
    private final HttpServer server;

    public FakeS3() {
        try {
            server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        server.createContext("/", this::answer).getServer().start();
    }

    /** Stands for PostgreSQL: whoever opens it shares it. */
    public static DatabaseSettings sharedDatabase() {
        return new DatabaseSettings(
                "jdbc:h2:mem:%s;DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=60000".formatted(UUID.randomUUID()), "", "");
    }

    public StorageSettings settings(Duration grace) {
        String endpoint = "http://127.0.0.1:" + server.getAddress().getPort();
        return new StorageSettings(
                grace, new StorageSettings.S3("models", "/team/", endpoint, "us-east-1", true, "key-id", SECRET));
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void answer(HttpExchange call) throws IOException {
        try (call) {
            byte[] body = call.getRequestBody().readAllBytes();
            String path = call.getRequestURI().getPath();
            String query = Objects.requireNonNullElse(call.getRequestURI().getQuery(), "");
            String hash = path.replace(ROOT, "");
            lists.addAndGet(path.startsWith(ROOT) ? 0 : 1);
            if (refusal != 0 || unreadable.contains(hash)) {
                String error = "<Error><Code>Refused</Code><Message>Not with %s</Message></Error>".formatted(SECRET);
                send(call, refusal == 0 ? 403 : refusal, error);
            } else if (!path.startsWith(ROOT)) {
                send(call, 200, "<ListBucketResult/>");
            } else if (query.startsWith("uploads")) {
                send(
                        call,
                        200,
                        "<InitiateMultipartUploadResult><UploadId>1</UploadId></InitiateMultipartUploadResult>");
            } else if (query.contains("partNumber")) {
                assembled.writeBytes(body);
                call.getResponseHeaders().add("ETag", "part-" + parts.incrementAndGet());
                send(call, 200, "");
            } else {
                onObject(call, hash, body);
            }
        }
    }

    private void onObject(HttpExchange call, String hash, byte[] body) throws IOException {
        byte[] stored = objects.get(hash);
        switch (call.getRequestMethod()) {
            case "PUT", "POST" -> {
                boolean whole = call.getRequestMethod().equals("PUT");
                objects.put(hash, whole ? body : assembled.toByteArray());
                send(call, 200, whole ? "" : "<CompleteMultipartUploadResult/>");
            }
            case "DELETE" -> {
                duringDelete.run();
                objects.remove(hash);
                send(call, 204, "");
            }
            case "HEAD" -> {
                call.getResponseHeaders().add("Content-Length", stored == null ? "0" : "" + stored.length);
                send(call, stored == null ? 404 : 200, "");
            }
            default -> {
                if (stored == null) {
                    send(call, 404, "<Error><Code>NoSuchKey</Code></Error>");
                } else {
                    call.sendResponseHeaders(200, stored.length);
                    call.getResponseBody().write(stored, 0, cutsDownloads ? stored.length / 2 : stored.length);
                    call.getResponseBody().flush();
                }
            }
        }
    }

    private static void send(HttpExchange call, int status, String text) throws IOException {
        byte[] bytes = call.getRequestMethod().equals("HEAD") ? new byte[0] : text.getBytes(UTF_8);
        call.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
        if (bytes.length > 0) {
            call.getResponseBody().write(bytes);
        }
    }
}
