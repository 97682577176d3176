package dev.paddock.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.api.grpc.GrpcServer;
import dev.paddock.cli.Server;
import dev.paddock.inference.ModelLoader;
import dev.paddock.inference.Startup;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import tools.jackson.databind.JsonNode;

/** The real server on free ports, and clients for it. */
public final class TestServer implements AutoCloseable {
    static final String MULTIPART = "multipart/form-data; boundary=test-boundary";

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final ConfigurableApplicationContext context;
    private @Nullable ManagedChannel channel;

    /** With no {@code loader}, the engine loads the models. */
    public TestServer(Path data, @Nullable ModelLoader loader, String... settings) {
        SpringApplication application = Server.application();
        if (loader != null) {
            ApplicationContextInitializer<GenericApplicationContext> replace =
                    beans -> beans.registerBean(ModelLoader.class, () -> loader, bean -> bean.setPrimary(true));
            application.addInitializers(replace);
        }
        List<String> arguments = new ArrayList<>(List.of(settings));
        arguments.addAll(List.of("--server.port=0", "--paddock.data=" + data));
        if (arguments.stream().noneMatch(setting -> setting.startsWith("--paddock.grpc.port="))) {
            arguments.add("--paddock.grpc.port=0");
        }
        context = application.run(arguments.toArray(String[]::new));
        context.getBean(Startup.class).await();
    }

    public synchronized ManagedChannel grpc() {
        if (channel == null) {
            channel = ManagedChannelBuilder.forAddress(
                            "127.0.0.1", context.getBean(GrpcServer.class).port())
                    .usePlaintext()
                    .maxInboundMessageSize(Integer.MAX_VALUE)
                    .build();
        }
        return channel;
    }

    public String url() {
        return "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port");
    }

    public ConfigurableApplicationContext context() {
        return context;
    }

    Reply get(String path) {
        return send("GET", path, BodyPublishers.noBody()).join();
    }

    Reply delete(String path) {
        return send("DELETE", path, BodyPublishers.noBody()).join();
    }

    Reply post(String path, String body, String... headers) {
        return post(path, body.getBytes(UTF_8), headers);
    }

    Reply post(String path, byte[] body, String... headers) {
        return send("POST", path, BodyPublishers.ofByteArray(body), headers).join();
    }

    Reply upload(String model, Part... parts) {
        return post("/api/models/" + model + "/versions", multipart(parts), "Content-Type", MULTIPART);
    }

    CompletableFuture<Reply> send(String method, String path, BodyPublisher body, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url() + path));
        if (headers.length > 0) {
            request.headers(headers);
        }
        return client.sendAsync(request.method(method, body).build(), BodyHandlers.ofByteArray())
                .thenApply(reply -> new Reply(reply.statusCode(), reply.headers(), reply.body()));
    }

    static byte[] multipart(Part... parts) {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        for (Part part : parts) {
            body.writeBytes("--test-boundary\r\nContent-Disposition: form-data; ".getBytes(UTF_8));
            body.writeBytes(part.disposition());
            body.writeBytes("\r\n\r\n".getBytes(UTF_8));
            body.writeBytes(part.content());
            body.writeBytes("\r\n".getBytes(UTF_8));
        }
        body.writeBytes("--test-boundary--\r\n".getBytes(UTF_8));
        return body.toByteArray();
    }

    @Override
    public void close() {
        context.close();
        if (channel != null) {
            channel.shutdownNow();
        }
    }

    record Part(byte[] disposition, byte[] content) {
        static Part file(String name, byte[] content) {
            return new Part("name=\"file\"; filename=\"%s\"".formatted(name).getBytes(UTF_8), content);
        }

        static Part file(String name, String content) {
            return file(name, content.getBytes(UTF_8));
        }

        static Part field(String name, String content) {
            return new Part("name=\"%s\"".formatted(name).getBytes(UTF_8), content.getBytes(UTF_8));
        }
    }

    record Reply(int status, HttpHeaders headers, byte[] body) {
        String text() {
            return new String(body, UTF_8);
        }

        String header(String name) {
            return headers.firstValue(name).orElse("");
        }

        Reply expect(int expected) {
            assertThat(status).as(text()).isEqualTo(expected);
            return this;
        }

        JsonNode json() {
            return Json.MAPPER.readTree(body);
        }

        /** An error under /api. */
        void expectProblem(int expected, String code, String... words) {
            assertThat(expect(expected).header("Content-Type")).isEqualTo("application/problem+json");
            assertThat(json().get("status").intValue()).isEqualTo(expected);
            assertThat(json().get("code").stringValue()).as(text()).isEqualTo(code);
            assertThat(json().get("detail").stringValue()).contains(words);
            assertThat(json().get("remedy").stringValue()).isNotBlank();
        }

        /** An error under /v2. */
        void expectError(int expected, String... words) {
            assertThat(expect(expected).header("Content-Type")).isEqualTo("application/json");
            assertThat(json().propertyNames()).containsExactly("error");
            assertThat(json().get("error").stringValue()).contains(words);
        }
    }
}
